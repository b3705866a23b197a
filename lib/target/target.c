/* Finds and reads target descriptions, and keeps a module's target and fp mode in its attributes.
 */
#include <string.h>

#include "ir/builder.h"
#include "support/intern.h"
#include "support/options.h"
#include "support/share.h"
#include "target/description.h"

enum { MAX_EXTENDS = 16 };

typedef struct {
    const char *extends;
} Ancestry;

static const Option ancestry_keys[] = {
    OPTION(Ancestry, extends, STRING, "the target that supplies the keys left out"),
    {0},
};

static const Option machine_keys[] = {
    OPTION(Target, name, STRING, "what ir.target and the generated C call it"),
    OPTION(Target, vector_bits, INT, "of the widest register"),
    OPTION(Target, registers, INT, "how many there are"),
    OPTION(Target, has_fma, FLAG, "multiply and add are one instruction"),
    OPTION(Target, has_mask_registers, FLAG, "masked loads and stores are cheap"),
    OPTION(Target, fma_per_cycle, INT, "vector multiply-adds started per cycle"),
    OPTION(Target, fma_latency, INT, "in cycles"),
    OPTION(Target, loads_per_cycle, INT, "vector loads started per cycle"),
    OPTION(Target, l1_bytes, INT, "data cache of one core"),
    OPTION(Target, l2_bytes, INT, "second-level cache of one core"),
    OPTION(Target, l3_bytes, INT, "last-level cache"),
    OPTION(Target, line_bytes, INT, "cache line"),
    {0},
};

static const Option intrinsics_keys[] = {
    OPTION(Intrinsics, cpu_flags, STRINGS, "what /proc/cpuinfo lists where it runs"),
    OPTION(Intrinsics, architecture, STRING, "targets in one list must agree on it"),
    OPTION(Intrinsics, detect, STRING, "a C expression that holds where it runs"),
    OPTION(Intrinsics, header, STRING, "declares the intrinsics"),
    OPTION(Intrinsics, attribute, STRING, "the argument of the C compiler's target attribute"),
    OPTION(Intrinsics, include, STRINGS, "built-in sets of tables"),
    OPTION(Intrinsics, vectors, YAML, "the tables of each register type"),
    OPTION(Intrinsics, tables, YAML, "rows of C"),
    {0},
};

/* The entries of `changes` over those of `base`, map by map. Either may be NULL. */
static const Yaml *merged_yaml(const Yaml *base, const Yaml *changes)
{
    if (!base || !changes || base->kind != YAML_MAP || changes->kind != YAML_MAP)
        return changes ? changes : base;
    Yaml *merged = arena_copy(changes, sizeof *changes);
    merged->items.count = merged->items.capacity = 0;
    for (int i = 0; i < base->items.count; i++)
        if (!yaml_get(changes, base->items.at[i]->key))
            PUSH(merged->items, base->items.at[i]);
    for (int i = 0; i < changes->items.count; i++) {
        const Yaml *change = changes->items.at[i];
        PUSH(merged->items, (Yaml *)merged_yaml(yaml_get(base, change->key), change));
    }
    return merged;
}

Strings stock_target_names(void)
{
    Strings names = {0};
    for (const SharedFile *file = shared_files; file->path; file++)
        if (!strncmp(file->path, "targets/", 8) && !strchr(file->path + 8, '/'))
            PUSH(names, intern(file->path + 8, strcspn(file->path + 8, ".")));
    return names;
}

static const char *text_at(const Yaml *map, const char *key)
{
    const Yaml *item = yaml_get(map, key);
    return item && item->kind == YAML_TEXT ? item->text : NULL;
}

/* With all that it extends. NULL if there is no such target. */
static const Yaml *stock_description(const char *name)
{
    static Map read;
    const Yaml *found = map_get(&read, intern_string(name));
    const Source *source =
        found || strchr(name, '/') ? NULL : share_source(formatted("targets/%s.yaml", name));
    if (!source)
        return found;
    Diagnostic error;
    found = yaml_read(source, &error);
    if (text_at(found, "extends"))
        found = merged_yaml(stock_description(text_at(found, "extends")), found);
    map_put(&read, intern_string(name), found);
    return found;
}

static void report_unknown(const char *name, Location location, Diagnostic *error)
{
    Strings names = stock_target_names();
    Text known = {0};
    for (int i = 0; i < names.count; i++)
        text_printf(&known, "%s, ", names.at[i]);
    const char *choices =
        formatted("; use %snative or a file that ends in .yaml", text_finish(&known));
    PUSH(names, "native");
    fail(error, location, "unknown target '%s'%s", name, suggestion(name, names, "", choices));
}

/* These texts go into C between quotes, in angle brackets or in a comment. */
static bool check_plain(const Yaml *description, const char *key, Diagnostic *error)
{
    for (const char *c = text_at(description, key); c && *c; c++)
        if (!is_word_character(*c) && !strchr("+,-./=", *c))
            return fail(error, yaml_get(description, key)->location,
                        "'%s' may hold only letters, digits and _+,-./=", key);
    return true;
}

static bool check_values(const Target *target, const Yaml *description, Diagnostic *error)
{
    for (const Option *key = machine_keys; key->field; key++) {
        if (key->kind != OPTION_INT)
            continue;
        int64_t value = *(const int64_t *)((const char *)target + key->offset);
        bool is_width = key->offset == offsetof(Target, vector_bits);
        int64_t most = strstr(key->field, "_bytes") ? INT64_C(1) << 40 : 4096;
        const Yaml *item = yaml_get(description, option_key(key));
        if (value < !is_width || value > most || (is_width && value % 64))
            return fail(error, item->location, "'%s' must be %s, and at most %lld", item->key,
                        is_width ? "a multiple of 64" : "at least 1", (long long)most);
    }
    if (!target->name || !*target->name)
        return fail(error, yaml_get(description, "name")->location, "'name' must not be empty");
    return check_plain(description, "name", error) && check_plain(description, "header", error) &&
           check_plain(description, "attribute", error);
}

static const Target *build_target(const char *stock, const Yaml *changes, Location location,
                                  Diagnostic *error)
{
    if (!stock_description(stock)) {
        report_unknown(stock, location, error);
        return NULL;
    }
    OptionGroup groups[] = {option_group(NULL, machine_keys, sizeof(Target)),
                            option_group(NULL, intrinsics_keys, sizeof(Intrinsics)),
                            option_group(NULL, ancestry_keys, sizeof(Ancestry))};
    Target *target = groups[0].values;
    Intrinsics *intrinsics = groups[1].values;
    const Yaml *description = merged_yaml(stock_description(stock), changes);
    if (!options_from_yaml((OptionGroups){groups, COUNT_OF(groups), 0}, description, error) ||
        !check_values(target, description, error))
        return NULL;
    intrinsics->stock = stock;
    intrinsics->changes = changes;
    target->intrinsics = intrinsics;
    bool has_own_tables =
        yaml_get(changes, "vectors") || yaml_get(changes, "tables") || yaml_get(changes, "include");
    return !has_own_tables || check_registers(target, error) ? target : NULL;
}

static const Yaml *read_description(const Source *source, Diagnostic *error)
{
    const Yaml *map = source ? yaml_read(source, error) : NULL;
    if (map && map->kind != YAML_MAP) {
        fail(error, source->text, "a target is a map of keys, such as 'extends: avx2'");
        return NULL;
    }
    return map;
}

static const Yaml *read_text(const char *name, const char *text, Diagnostic *error)
{
    return read_description(source_from_text(name, text, strlen(text)), error);
}

static const Target *native_target(Diagnostic *error)
{
    static const char *const best_first[] = {"avx512", "avx2", "sse4", "sve", "neon", "scalar"};
    static const Target *native;
    for (int i = 0; !native && i < COUNT_OF(best_first); i++) {
        if (!host_has_flags(build_target(best_first[i], NULL, NULL, error)->intrinsics->cpu_flags))
            continue;
        const char *caches = host_caches();
        const Yaml *changes = *caches ? read_text("native", caches, error) : NULL;
        return native = build_target(best_first[i], changes, NULL, error);
    }
    return native;
}

static const char *architecture_clash(const Target *target, const Target *later)
{
    const char *own = target->intrinsics->architecture, *other = later->intrinsics->architecture;
    return own && other && own != other ? "they are for different architectures" : NULL;
}

/* "avx512,avx2,scalar": the first target, which leads to the others. */
static const Target *target_list(const char *names, Location location, Diagnostic *error)
{
    size_t length = strcspn(names, ",");
    Target *first = (Target *)build_target(intern(names, length), NULL, location, error);
    if (!first || !names[length])
        return first;
    if (strstr(formatted("%s,", names + length), formatted(",%s,", first->name))) {
        fail(error, location, "the list of targets names %s twice", first->name);
        return NULL;
    }
    first->fallback = target_list(names + length + 1, location, error);
    if (!first->fallback)
        return NULL;
    const char *problem = architecture_clash(first, first->fallback);
    bool is_narrower = first->vector_bits < first->fallback->vector_bits;
    if (!first->intrinsics->detect || (is_narrower && !problem))
        problem = "the first is always chosen; put the most demanding target first";
    if (problem)
        fail(error, location, "cannot list %s before %s: %s", first->name, first->fallback->name,
             problem);
    return problem ? NULL : first;
}

static bool is_path(const char *name)
{
    return strpbrk(name, "/.") != NULL;
}

/* The file over the files that it extends, up to the first built-in target. */
static const Target *target_from_file(const char *path, Diagnostic *error)
{
    const Yaml *changes = NULL;
    for (int depth = 0; depth < MAX_EXTENDS; depth++) {
        const Yaml *file = read_description(source_read(path, error), error);
        if (!file)
            return NULL;
        changes = merged_yaml(file, changes);
        const char *base = text_at(file, "extends"), *slash = strrchr(path, '/');
        if (!base || !is_path(base))
            return build_target(base ? base : "scalar", changes,
                                base ? yaml_get(file, "extends")->location : NULL, error);
        path =
            *base == '/' || !slash ? base : formatted("%.*s/%s", (int)(slash - path), path, base);
    }
    fail(error, yaml_get(changes, "extends")->location,
         "the targets extend each other in a circle, or more than %d deep", MAX_EXTENDS);
    return NULL;
}

const Target *target_find(const char *name, Diagnostic *error)
{
    if (!strcmp(name, "native"))
        return native_target(error);
    if (!is_path(name))
        return target_list(name, NULL, error);
    /* The file may be a pipe, which can be read only once. */
    static Map by_path;
    const Target *target = map_get(&by_path, intern_string(name));
    if (!target && (target = target_from_file(name, error)))
        map_put(&by_path, intern_string(name), target);
    return target;
}

static bool read_string(const Op *module, const char *name, const char **text, Diagnostic *error)
{
    Attr *attr = op_attr(module, name);
    if (attr && attr->kind != ATTR_STRING)
        return fail(error, module->location, "%s must be a string", name);
    *text = attr ? attr->text : NULL;
    return true;
}

static const Target *target_from_text(const char *name, const char *changes_text, Location location,
                                      Diagnostic *error)
{
    if (!changes_text)
        return target_list(name, location, error);
    const Yaml *changes = read_text("ir.target_changes", changes_text, error);
    const char *stock = text_at(changes, "extends");
    return changes ? build_target(stock ? stock : name, changes, location, error) : NULL;
}

const Target *module_target(const Op *module, Diagnostic *error)
{
    const char *name = NULL, *changes = NULL;
    if (!read_string(module, "ir.target", &name, error) ||
        !read_string(module, "ir.target_changes", &changes, error))
        return NULL;
    if (!name || !strcmp(name, "native"))
        return native_target(error);
    /* Every step asks again, and the tables are worth reading only once. */
    static Map by_text;
    const char *key = formatted("%s\n%s", name, changes ? changes : "");
    if (!map_get(&by_text, key))
        map_put(&by_text, key, target_from_text(name, changes, module->location, error));
    return map_get(&by_text, key);
}

/* Says which built-in target is extended, unless the name does. */
static Attr *changes_attr(const Target *target)
{
    const Intrinsics *intrinsics = target->intrinsics;
    if (!intrinsics->changes)
        return NULL;
    Yaml changes = {.kind = YAML_MAP};
    Yaml extends = {.kind = YAML_TEXT, .key = "extends", .text = intrinsics->stock};
    if (strcmp(target->name, intrinsics->stock) != 0)
        PUSH(changes.items, &extends);
    for (int i = 0; i < intrinsics->changes->items.count; i++)
        if (strcmp(intrinsics->changes->items.at[i]->key, "extends") != 0)
            PUSH(changes.items, intrinsics->changes->items.at[i]);
    Text text = {0};
    yaml_write(&text, &changes);
    return string_attr(text_finish(&text));
}

void set_module_target(Op *module, const Target *target)
{
    const char *names = target->name;
    for (const Target *next = target->fallback; next; next = next->fallback)
        names = formatted("%s,%s", names, next->name);
    set_attr(module, "ir.target", string_attr(names));
    set_attr(module, "ir.target_changes", changes_attr(target));
}

Ops module_per_target(Op *module, const Target *target)
{
    Ops modules = {0};
    if (!target->fallback)
        PUSH(modules, module);
    for (const Target *next = target->fallback ? target : NULL; next; next = next->fallback) {
        PUSH(modules, clone_module(module));
        set_attr(LAST(modules), "ir.target", string_attr(next->name));
    }
    return modules;
}

static const char *const fp_words[] = {"strict", "default", "fast"};

const char *fp_name(FpMode mode)
{
    return fp_words[mode];
}

bool module_fp(const Op *module, FpMode *mode, Diagnostic *error)
{
    const char *word = NULL;
    if (!read_string(module, "ir.fp", &word, error))
        return false;
    for (*mode = FP_STRICT; *mode <= FP_FAST; ++*mode)
        if (!strcmp(fp_words[*mode], word ? word : "default"))
            return true;
    return fail(error, module->location, "ir.fp must be \"strict\", \"default\" or \"fast\"");
}

void set_module_fp(Op *module, FpMode mode)
{
    set_attr(module, "ir.fp", string_attr(fp_words[mode]));
}
