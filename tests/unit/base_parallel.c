#include "base/parallel.h"
#include "harness.h"

static void count_visit(size_t index, unsigned worker, void *visits)
{
    g_assert_cmpuint(worker, <, 4);
    if (index == 7)
        g_usleep(200); /* long enough for the other threads to fall asleep */
    ((unsigned *)visits)[index]++;
}

PT_TEST(each_task_of_each_loop_runs_once)
{
    g_autoptr(PtPool) pool = pt_pool_new(4);
    unsigned visits[10] = {0};
    for (size_t loop = 0; loop < 550; loop++)
        pt_pool_run(pool, loop % 11, count_visit, visits);
    for (unsigned i = 0; i < 10; i++)
        g_assert_cmpuint(visits[i], ==, 50 * (10 - i));
}
