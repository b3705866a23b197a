#include "cli/emit_c.h"

#include "emit/emit.h"

const Option c_options[] = {
    OPTION(COptions, header, STRING, "also write a C header to FILE", .value_name = "FILE"),
    OPTION(COptions, prefix, STRING, "put this before the name of each public function"),
    {0},
};

bool emit_job_variants(Job *job, Ops modules, const COptions *options, Diagnostic *error)
{
    Text *header = options->header ? NEW(Text) : NULL;
    if (header)
        PUSH(job->files, (Output){options->header, header});
    return emit_variants(modules, &(EmitOptions){.prefix = options->prefix}, &job->output, header,
                         error);
}

bool emit_job(Job *job, const COptions *options, Diagnostic *error)
{
    Context context;
    return resolve_context(job->module, &context, error) &&
           emit_job_variants(job, module_per_target(job->module, context.target), options, error);
}
