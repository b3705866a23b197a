/*
 * Each function returns 0 or one of the codes below. Arguments come first, then a pointer to room
 * for each result. Arrays are row-major, and need only their element's alignment. Each dynamic size
 * follows its pointer, and then each dynamic stride, counted in elements. f16 and bf16 are passed
 * as their bits. What a function writes must overlap none of its other operands.
 *
 * NAME_shape gives the dynamic sizes of the results. NAME_with_workspace takes its temporary memory
 * from the caller: NAME_workspace_size bytes, at any alignment.
 */
