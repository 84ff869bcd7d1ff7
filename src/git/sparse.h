/* A sparse checkout marks in the index what it leaves out. libgit2 takes such files for deleted. */
#pragma once

#include "git/library.h"

bool sparse_leaves_out(git_index *index, const char *path);
/* Whether it leaves out any of the files under a folder. */
bool sparse_leaves_out_some(git_index *index, const char *folder);
