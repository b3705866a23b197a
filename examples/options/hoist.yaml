# Prefetch 16 trips ahead, and keep output that is never read again out of the cache.
do: prefetch
distance: 16
non-temporal: true
