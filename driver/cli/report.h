/* SPDX-License-Identifier: MIT */
/* Figures are gathered in one JSON object, and printed as that or as text for people. */
#ifndef CLI_REPORT_H
#define CLI_REPORT_H

#include <jansson.h>

#include <rtaccel/rtaccel.h>

/* A string from any bytes. If they are not UTF-8, those beyond ASCII become question marks. */
json_t *report_string(const char *bytes);

/* @amount / @per, or zero if @per is. */
json_t *report_ratio(double amount, double per);

/*
 * Prints @report, which is NULL if memory ran out, and releases it. In text,
 * objects that follow each other and start alike are the columns of a table.
 */
int report_print(json_t *report, bool as_json, struct rta_error *error);

#endif
