/* A map from names to indices. It starts zeroed, and the names must outlive it. */
#ifndef CAFFE_NAMES_H
#define CAFFE_NAMES_H

typedef struct {
    void *root;
} Names;

void names_add(Names *names, const char *name, int index); /* for a name not yet present */
int names_find(const Names *names, const char *name);      /* -1 if absent */
void names_clear(Names *names);

#endif
