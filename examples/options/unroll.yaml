# After ir-peel: two full tiles in each trip of the innermost loop round them.
tag: full
factor: 2
