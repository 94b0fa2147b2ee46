/* Makes parcels of what a recorder has stored, so that a sender needs no buffer and can resume anywhere. */
#pragma once

#include "logs/streamed/parcel.h"

/* Fills a parcel whose project, run, step and `from` are set: the stored text from there on, up to the size of a chunk,
 * and `to`. With `opening` it describes the step, and with `alert` it adds the step's alert if there is one. */
bool pt_parcel_fill(PtParcel *parcel, PtStore *store, bool opening, bool alert, GError **error);
