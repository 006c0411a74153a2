/* Runs the case that the argument names. */
#include "tests/checker/host/case.h"

enum { MOST_CASES = 256 };

static struct {
    const char *name;
    void (*function)(void);
} cases[MOST_CASES];
static size_t case_count;

void add_case(const char *name, void (*function)(void))
{
    REQUIRE(case_count < MOST_CASES);
    cases[case_count].name = name;
    cases[case_count++].function = function;
}

int main(int argc, char **argv)
{
    size_t place = 0;
    while (argc == 2 && place < case_count && strcmp(cases[place].name, argv[1]) != 0)
        place++;
    REQUIRE(argc == 2 && place < case_count);
    open_device();
    cases[place].function();
    close_device();
    return 0;
}
