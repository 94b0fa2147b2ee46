/* Reads a file as it grows, as `tail -F` does, from its first byte. */
#pragma once

#include <sys/types.h>

typedef struct {
    const char *path;
    int fd; /* -1 until the file exists */
    off_t offset;
    char tail[64]; /* the bytes before `offset`: if they change, the file was rewritten */
    size_t tail_length;
} PtFollow;

/* Returns the number of new bytes, 0 if there are none for now, or -1 with errno set. After
 * truncation or rotation it goes on from the start of the new text. */
ssize_t pt_follow_read(PtFollow *follow, char *buffer, size_t size);
