/* What the system's paging can do for large inputs. */
#pragma once

#include <stdio.h>

#include "support/pieces.h"

/* All of an unread file, with a NUL after it. No bytes if it is small or is not a regular file. */
Piece map_large_file(FILE *file);
/* Gives back the memory of the mapping that holds `text`, if one does. It can still be read. */
void release_mapping(const char *text);
/* Gives back the whole pages among these bytes of the heap, which then read as zeros. */
void discard_pages(Piece memory);
/* For memory that will all be used: a fault for each small page costs more than filling it. */
void prefer_huge_pages(Piece memory);
