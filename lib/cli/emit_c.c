#include "cli/emit_c.h"

#include "emit/emit.h"

const Option c_options[] = {
    OPTION(COptions, header, STRING, "also write a C header to FILE", .value_name = "FILE"),
    OPTION(COptions, weights, STRING,
           "write large constants to FILE, which the C is given when it is called",
           .value_name = "FILE"),
    OPTION(COptions, prefix, STRING, "put this before the name of each public function"),
    {0},
};

bool emit_job_variants(Job *job, Ops modules, const COptions *options, Diagnostic *error)
{
    Text *header = options->header ? NEW(Text) : NULL;
    EmitOptions emit = {.prefix = options->prefix,
                        .weights = options->weights ? NEW(Pieces) : NULL};
    if (header)
        PUSH(job->files, (Output){options->header, .text = header});
    if (emit.weights)
        PUSH(job->files, (Output){options->weights, .pieces = emit.weights});
    return emit_variants(modules, &emit, &job->output, header, error);
}

bool emit_job(Job *job, const COptions *options, Diagnostic *error)
{
    Context context;
    return resolve_context(job->module, &context, error) &&
           emit_job_variants(job, module_per_target(job->module, context.target), options, error);
}
