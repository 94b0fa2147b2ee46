#include "calendar.h"

enum {
    DAYS_IN_400_YEARS = 146097,
    DAYS_FROM_YEAR_0_TO_1970 = 719468,
    THURSDAY = 4
};

bool is_leap_year(int year)
{
    return year % 4 == 0 && (year % 100 != 0 || year % 400 == 0);
}

int days_in_month(int year, int month)
{
    static const int lengths[] = {31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31};
    return lengths[month - 1] + (month == 2 && is_leap_year(year));
}

/* Both conversions let the year start in March, so that the leap day comes last. */
long date_to_days(Date date)
{
    long year = date.year - (date.month <= 2);
    long day_of_year = (153 * ((date.month + 9) % 12) + 2) / 5 + date.day - 1;
    return 365 * year + year / 4 - year / 100 + year / 400 + day_of_year - DAYS_FROM_YEAR_0_TO_1970;
}

Date date_from_days(long days)
{
    int year = 1970 + (int)(days * 400 / DAYS_IN_400_YEARS);
    while (date_to_days((Date){year, 3, 1}) > days)
        year--;
    int day_of_year = (int)(days - date_to_days((Date){year, 3, 1}));
    int month = (5 * day_of_year + 2) / 153;
    return (Date){year + (month >= 10), (month + 2) % 12 + 1, day_of_year - (153 * month + 2) / 5 + 1};
}

int weekday(Date date)
{
    return (int)((date_to_days(date) + THURSDAY) % 7);
}
