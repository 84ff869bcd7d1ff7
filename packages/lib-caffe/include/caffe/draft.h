/* A file that is written under a temporary name and appears by rename. */
#ifndef CAFFE_DRAFT_H
#define CAFFE_DRAFT_H

#include "base.h"

#include <stdio.h>

typedef struct {
    FILE *stream;
    const char *path;
    char temporary[4096];
} CaffeDraft;

bool caffe_draft_open(CaffeDraft *draft, const char *path, CaffeError *err);

/* Closes the stream and renames the file, or removes it if any write failed. */
bool caffe_draft_publish(CaffeDraft *draft, CaffeError *err);

#endif
