/* The options of the commands that send a verdict. */
#pragma once

#include "app/verdict/delivery.h"
#include "cli/command.h"

/* For a command with PT_TAKES_NOTIFY. The caller owns `plan->channels`, which is usable after a failure too. */
static inline bool pt_call_delivery(const PtCall *call, PtDeliveryPlan *plan, GError **error)
{
    *plan = (PtDeliveryPlan){
        .channels = pt_delivery_channels(pt_call_list(call, "notify"), error),
        .author = pt_call_text(call, "author"),
        .repost = pt_call_flag(call, "repost"),
    };
    return !*error;
}
