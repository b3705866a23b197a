#!/bin/sh
# Writes the table of support/share.h as C: embed.sh share/FILE...
set -eu

echo '#include "support/share.h"'
echo 'const SharedFile shared_files[] = {'
for file; do
    echo "{\"${file#share/}\", (const char *)(const unsigned char[]){"
    od -An -v -tu1 "$file" | sed 's/[0-9][0-9]*/&,/g'
    echo "0}, $(wc -c <"$file")},"
done
echo '{0}};'
