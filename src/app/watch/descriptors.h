/* File descriptors across the processes of `watch`.
 *
 * Every descriptor that we open closes on exec, and none that we inherited does: that flag tells
 * ours from the job's. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* Fills closed standard descriptors with placeholders, so that no pipe of ours takes their numbers.
 * The command still finds them closed. */
void pt_descriptors_reserve_standard(void);

/* Lets go of standard descriptor `fd`, so that its other end sees it closed. */
void pt_descriptor_release(int fd);

/* Closes what we inherited above standard error. */
void pt_descriptors_close_inherited(void);

/* Closes everything above standard error but `kept`. */
void pt_descriptors_close_except(const int *kept, size_t count);

/* Closes `*fd` if it is open, and sets it to -1. */
void pt_descriptor_close(int *fd);

bool pt_descriptor_is_writable(int fd);
bool pt_descriptors_share_file(int first, int second);

/* Writes all of `data`, waiting up to `patience_ms` at a time for a non-blocking descriptor.
 * Sets errno on failure. */
bool pt_descriptor_write(int fd, const void *data, size_t length, int patience_ms);
