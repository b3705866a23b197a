#include "ir/affine_map.h"

#include "support/intern.h"

AffineMap *affine_map(int num_dims, int num_symbols, Exprs results)
{
    struct AffineMapData data = {
        .num_dims = num_dims, .num_symbols = num_symbols, .count = results.count};
    data.results = intern(results.at, (size_t)results.count * sizeof(Expr *));
    return intern(&data, sizeof data);
}

AffineMap *projection_map(int num_dims, Ints dims)
{
    Exprs results = ZEROED(Exprs, dims.count);
    for (int i = 0; i < dims.count; i++)
        results.at[i] = expr_dim((int)dims.at[i]);
    return affine_map(num_dims, 0, results);
}

AffineMap *minor_identity_map(int num_dims, int count)
{
    Ints dims = ints_iota(num_dims);
    return projection_map(num_dims, (Ints){dims.at + num_dims - count, count, 0});
}

AffineMap *identity_map(int num_dims)
{
    return minor_identity_map(num_dims, num_dims);
}

Exprs map_results(AffineMap *map)
{
    return (Exprs){(Expr **)map->results, map->count, 0};
}

Exprs map_apply(AffineMap *map, Exprs operands)
{
    Exprs dims = {operands.at, map->num_dims, 0}, symbols = {0};
    if (operands.count > map->num_dims)
        symbols = (Exprs){operands.at + map->num_dims, operands.count - map->num_dims, 0};
    Exprs results = ZEROED(Exprs, map->count);
    for (int i = 0; i < map->count; i++)
        results.at[i] = expr_substitute(map->results[i], dims, symbols);
    return results;
}

AffineMap *map_compose(AffineMap *outer, AffineMap *inner)
{
    return affine_map(inner->num_dims, 0, map_apply(outer, map_results(inner)));
}

static int dim_of(Expr *expr)
{
    return expr->kind == EXPR_DIM ? (int)expr->number : -1;
}

bool map_is_minor_identity(AffineMap *map)
{
    for (int i = 0; i < map->count; i++)
        if (map->count > map->num_dims || dim_of(map->results[i]) != map->num_dims - map->count + i)
            return false;
    return true;
}

bool map_is_identity(AffineMap *map)
{
    return map->count == map->num_dims && map_is_minor_identity(map);
}

bool map_is_projected_permutation(AffineMap *map)
{
    for (int i = 0; i < map->count; i++)
        if (dim_of(map->results[i]) < 0 || map_find_dim(map, dim_of(map->results[i])) != i)
            return false;
    return true;
}

bool map_is_permutation(AffineMap *map)
{
    return map->count == map->num_dims && map_is_projected_permutation(map);
}

Ints map_dims(AffineMap *map)
{
    Ints dims = ZEROED(Ints, map->count);
    for (int i = 0; i < map->count; i++)
        dims.at[i] = dim_of(map->results[i]);
    return dims;
}

int map_find_dim(AffineMap *map, int dim)
{
    for (int i = 0; i < map->count; i++)
        if (dim_of(map->results[i]) == dim)
            return i;
    return -1;
}

bool map_uses_dim(AffineMap *map, int dim)
{
    Expr *leaf = expr_dim(dim);
    for (int i = 0; i < map->count; i++)
        if (expr_contains(map->results[i], leaf))
            return true;
    return false;
}
