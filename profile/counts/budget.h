/* budget.h: the user's own figures: limits for --alarm, and milliwatts for --power. */
#pragma once
#include "base/error.h"
#include "profile/counts/summary.h"

/* "NAME>LIMIT" or "NAME<LIMIT". NAME is an event or a metric, and may end with @UNIT. LIMIT may end with k,
 * M, G or %. */
struct pp_alarm_rule {
    char name[PP_COUNT_NAME_SIZE], unit[PP_COUNT_NAME_SIZE];
    bool below;
    double limit;
};

bool pp_alarm_parse(const char *text, struct pp_alarm_rule *rule, pp_error *err);

/* Fills in the alarms and the breaches. False if memory ran out. */
bool pp_alarms_check(struct pp_count_summary *summary, const char *const *alarms);

/* PP_E_OVER_BUDGET if an alarm has flagged anything. Otherwise fails if one could not be checked at all. */
bool pp_alarms_verdict(const struct pp_count_summary *summary, pp_error *err);

/* "active=MW,stall=MW,sleep=MW", of which only the first is needed. */
bool pp_power_parse(const char *text, struct pp_power *power, pp_error *err);

/* `sleep_share` stands in for the metric of that name, unless it is negative. */
void pp_energy_estimate(struct pp_count_summary *summary, const struct pp_power *power, double sleep_share);
