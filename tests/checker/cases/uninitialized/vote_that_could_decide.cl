// The set components do not decide the vote.
//! buffer out int [0]
//! prints ""
kernel void k(global int *out)
{
    int2 votes;
    votes.x = *out;
    *out = any(votes); //! reports uninitialized 'votes'
}
