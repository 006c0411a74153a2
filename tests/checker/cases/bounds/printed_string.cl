// A string to print lies far outside its array.
//! options -cl-std=CL3.0
//! global 32
//! local 16
//! buffer far long [1 << 40]
//! prints "5% <>\n"
constant char word[] = "abc";
kernel void k(global long *far)
{
    if (get_global_id(0) == 0)
        printf("%d%% <%s>\n", 5, word + *far); //! reports bounds past the end of 'word'
}
