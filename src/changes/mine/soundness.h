/* Stored records also come from other machines, and a checksum says nothing of what their writer meant. */
#pragma once

#include "changes/mine/mined.h"

/* Whether the records from commit `first` on fill their columns exactly, and point only at what came before them. */
bool pt_mined_is_sound(const PtMined *mined, uint32_t first);
