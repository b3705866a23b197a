#include "schedule/context.h"

static const char *const fp_words[] = {"strict", "default", "fast", NULL};

const Option context_options[] = {
    OPTION(ContextOptions, target, STRING,
           "native, a built-in target such as neon, a list such as avx2,scalar, or FILE.yaml "
           "(default: the module's, else native)"),
    OPTION(ContextOptions, fp, CHOICE, "floating-point rules, if not the module's",
           .choices = fp_words),
    {0},
};

const char *fp_option_word(const ContextOptions *options)
{
    return options->fp >= 0 ? fp_words[options->fp] : NULL;
}

bool apply_context_options(const ContextOptions *options, Op *module, Diagnostic *error)
{
    if (options->fp >= 0)
        set_module_fp(module, (FpMode)options->fp);
    if (!options->target)
        return true;
    const Target *target = target_find(options->target, error);
    if (target)
        set_module_target(module, target);
    return target != NULL;
}

bool resolve_context(Op *module, Context *context, Diagnostic *error)
{
    *context = (Context){.target = module_target(module, error)};
    if (!context->target || !module_fp(module, &context->fp, error))
        return false;
    set_module_target(module, context->target);
    set_module_fp(module, context->fp);
    return true;
}
