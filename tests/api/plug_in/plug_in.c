/* A library whose constructor calls back into the test, while dlopen holds the dynamic loader's lock. */
void run_in_constructor(void);

__attribute__((constructor)) static void start(void)
{
    run_in_constructor();
}
