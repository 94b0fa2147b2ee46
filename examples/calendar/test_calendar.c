/* Checks every day of some twenty thousand years against the C library. */
#include "calendar.h"

#include <stdio.h>
#include <string.h>
#include <time.h>

enum {
    DAYS = 7000000,
    SECONDS_IN_DAY = 86400
};

static Date date_of(const struct tm *time)
{
    return (Date){time->tm_year + 1900, time->tm_mon + 1, time->tm_mday};
}

static bool expect(const char *what, Date date, long got, long wanted, int line)
{
    if (got != wanted)
        printf("%s:%d: check failed: %s on %d-%02d-%02d: expected %ld, got %ld\n", __FILE__, line, what, date.year,
               date.month, date.day, wanted, got);
    return got == wanted;
}

#define EXPECT(got, wanted) expect(#got, date, got, wanted, __LINE__)

static bool check(const char *test, long days, const struct tm *today, const struct tm *tomorrow)
{
    Date date = date_of(today);
    if (strcmp(test, "month_lengths") == 0)
        return tomorrow->tm_mday > 1 || EXPECT(days_in_month(date.year, date.month), date.day);
    if (strcmp(test, "to_days") == 0)
        return EXPECT(date_to_days(date), days);
    if (strcmp(test, "years") == 0)
        return EXPECT(date_from_days(days).year, date.year);
    if (strcmp(test, "months") == 0)
        return EXPECT(date_from_days(days).month, date.month);
    if (strcmp(test, "days") == 0)
        return EXPECT(date_from_days(days).day, date.day);
    return strcmp(test, "weekdays") == 0 && EXPECT(weekday(date), today->tm_wday);
}

static bool run(const char *test)
{
    struct tm today = *gmtime(&(time_t){0});
    for (long days = 0; days < DAYS; days++) {
        struct tm tomorrow = *gmtime(&(time_t){(days + 1) * SECONDS_IN_DAY});
        if (!check(test, days, &today, &tomorrow))
            return false;
        today = tomorrow;
    }
    return true;
}

int main(int count, char **tests)
{
    int passed = 0;
    for (int i = 1; i < count; i++) {
        bool ok = run(tests[i]);
        printf("%-14s %s\n", tests[i], ok ? "ok" : "FAILED");
        fflush(stdout);
        passed += ok;
    }
    printf("%d of %d tests passed\n", passed, count - 1);
    return passed != count - 1;
}
