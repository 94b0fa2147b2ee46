/* Locks that are held to the end of the block. */
#pragma once

#include <glib.h>

#define PT_HOLD(mutex) G_GNUC_UNUSED g_autoptr(GMutexLocker) held = g_mutex_locker_new(mutex)
#define PT_HOLD_RECURSIVE(mutex) G_GNUC_UNUSED g_autoptr(GRecMutexLocker) held = g_rec_mutex_locker_new(mutex)
