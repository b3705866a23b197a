# Compute each matmul's slice inside the loop that was tagged by `ir-tile --loop-tags rows`.
do: into-loop
op: linalg.matmul
into: {tag: rows}
