# After ir-tile: a static full tile, and one remainder for each loop round it.
op: linalg.matmul
skip-partial: true
set-tag: full
