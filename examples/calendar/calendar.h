/* Dates in the Gregorian calendar, from 1970 on. */
#pragma once

#include <stdbool.h>

typedef struct {
    int year, month, day;
} Date;

bool is_leap_year(int year);
int days_in_month(int year, int month);
Date date_from_days(long days); /* days since 1970-01-01 */
long date_to_days(Date date);
int weekday(Date date); /* 0 is Sunday */
