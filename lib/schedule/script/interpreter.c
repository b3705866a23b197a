/* Runs the ops of a script: checks their handles, calls their bindings and binds their results. */
#include "schedule/script/interpreter.h"

#include <string.h>

#include "analysis/effects.h"
#include "ir/capacity.h"
#include "ir/rewriter.h"
#include "ir/syntax.h"
#include "schedule/context.h"
#include "support/intern.h"
#include "transform/canonicalize/merge.h"

const char *place_text(Location location)
{
    Text text = {0};
    render_diagnostic(&text, &(Diagnostic){location, ""}, "\n", "", false);
    const char *place = intern(text.bytes, strcspn(text.bytes, "\n") - strlen(": "));
    text_free(&text);
    return place;
}

bool definite(Call *call, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vfail(call->why, NULL, format, arguments);
    va_end(arguments);
    call->interpreter->is_definite = true;
    return false;
}

bool silence(Call *call)
{
    Interpreter *self = call->interpreter;
    if (self->is_definite)
        return false;
    if (!self->is_matching)
        note(self->failure.location, "silenced: %s", self->failure.message);
    self->is_located = false;
    return true;
}

/* A refusal points at the payload; the error points at the script, and names that place. */
static bool locate_failure(const Call *call)
{
    Interpreter *self = call->interpreter;
    Diagnostic why = self->failure;
    if (self->is_located)
        return false;
    self->is_located = true;
    if (!why.location || self->is_matching)
        return fail(&self->failure, call->op->location, "%s", why.message);
    return fail(&self->failure, call->op->location, "%s does not apply to the %s at %s: %s",
                call->op->name, call->target ? call->target->name : "op", place_text(why.location),
                why.message);
}

/* A silenceable failure on one op does not keep the others from their turn. */
static bool apply_to_each(Call *call)
{
    Items targets = call->op->operands.at[0]->items;
    Call failed = {0};
    Diagnostic first = {0};
    for (int i = 0; i < targets.count; i++) {
        call->target = current_op(call, (Op *)targets.at[i]);
        call->target_index = i;
        if (!call->target)
            continue;
        if (call->op->binding->each(call, call->target)) {
            if (!call->op->binding->only_reads)
                note(call->op->location, "applied %s to %s", call->op->name, call->target->name);
        } else if (call->interpreter->is_definite) {
            return false;
        } else if (!failed.op) {
            failed = *call;
            first = *call->why;
        }
    }
    if (failed.op) {
        call->target = failed.target;
        *call->why = first;
    }
    return !failed.op;
}

static bool take_operands(Call *call)
{
    const ScriptOp *op = call->op;
    for (int i = 0; i < op->operands.count; i++)
        if (!refresh_handle(call, op->operands.at[i]))
            return false;
    for (int group = 0; group < op->binding->consumes; group++)
        for (int i = 0; i < op->groups[group].count; i++)
            if (!consume_handle(call, op->groups[group].at[i]))
                return false;
    return true;
}

/* Where the results of the ops that exist now end, by their ids. */
static int next_value_id(void)
{
    return result(op_create(VECTOR_VSCALE, NULL, NO_VALUES, TYPES(index_type()), NULL), 0)->id;
}

static bool is_leftover(const Interpreter *self, Op *op, int first_new_id)
{
    return !is_erased(op) && op->num_results && result(op, 0)->id >= first_new_id &&
           !map_get(&self->held, op) && outermost(op) == self->module;
}

/*
 * A transformation leaves dead ops and repeated arithmetic to `simplify`, which would also take
 * loops and unused results that the script still counts on. So only what is new and in no handle
 * goes.
 */
static void erase_leftovers(const Interpreter *self, Ops ops, int first_new_id)
{
    Map seen = {0};
    for (int i = 0; i < ops.count; i++) {
        Op *op = ops.at[i];
        bool is_index_op = is_leftover(self, op, first_new_id) && is_index(result(op, 0)->type);
        Op *earlier = is_index_op && is_cheaply_merged(op) ? find_equal_op(&seen, op) : NULL;
        if (earlier && earlier != op)
            replace_op(op, op_results(earlier));
    }
    map_clear(&seen);
    for (int i = ops.count - 1; i >= 0; i--) {
        Op *op = ops.at[i];
        if (is_leftover(self, op, first_new_id) && !op_has_uses(op) && is_pure(op) &&
            !has_trait(op, STRUCTURED | LOOP) && op_parent(op)->kind != VECTOR_MASK)
            erase_op(op);
    }
}

static bool bind_results(Call *call, bool has_succeeded)
{
    Diagnostic failure = *call->why;
    bool fits = true;
    for (int i = 0; i < call->op->results.count; i++)
        fits &= bind_handle(call, call->op->results.at[i], call->results[i]);
    if (!has_succeeded)
        *call->why = failure;
    return fits && has_succeeded;
}

static Call new_call(Interpreter *self, const ScriptOp *op)
{
    return (Call){self,           op,
                  &self->context, self->module,
                  &self->failure, .results = NEW_ARRAY(Items, op->results.count)};
}

static bool check_runnable(Call *call)
{
    const Binding *binding = call->op->binding;
    if (!binding->apply && !binding->each)
        return definite(call, "%s cannot stand here", call->op->name);
    if (call->interpreter->is_matching && !binding->only_reads)
        return definite(call, "a matcher must not change the payload, as %s does", call->op->name);
    return true;
}

static bool run_op(Interpreter *self, const ScriptOp *op)
{
    Call call = new_call(self, op);
    if (!check_runnable(&call) || !take_operands(&call))
        return locate_failure(&call);
    bool changes = !op->binding->only_reads;
    self->inserted.count = 0;
    int first_new_id = changes ? next_value_id() : 0;
    self->context.shared = changes ? NEW(Map) : NULL;
    bool has_succeeded = op->binding->apply ? op->binding->apply(&call) : apply_to_each(&call);
    has_succeeded = bind_results(&call, has_succeeded);
    if (changes)
        erase_leftovers(self, self->inserted, first_new_id);
    return has_succeeded || locate_failure(&call);
}

static bool run_ops(Call *call, const ScriptBlock *block, bool suppresses)
{
    for (int i = 0; i < block->ops.count; i++)
        if (!run_op(call->interpreter, block->ops.at[i]) && (!suppresses || !silence(call)))
            return false;
    if (!block->yield)
        return true;
    Call yield = new_call(call->interpreter, block->yield);
    return take_operands(&yield) || locate_failure(&yield);
}

bool run_block(Call *call, const ScriptBlock *block, const Items *arguments, int count,
               bool suppresses)
{
    Interpreter *self = call->interpreter;
    if (self->depth >= MAX_NESTING)
        return definite(call, "sequences are nested more than %d deep, which is the limit",
                        MAX_NESTING);
    for (int i = 0; i < count; i++)
        if (!bind_handle(call, block->arguments.at[i], arguments[i]))
            return false;
    self->depth++;
    bool has_succeeded = run_ops(call, block, suppresses);
    self->depth--;
    return has_succeeded;
}

static const ScriptOp *sequence_named(const Script *script, const Op *module, const char *name,
                                      Diagnostic *error)
{
    const ScriptOp *first = map_get(&script->by_name, name);
    if (first && (!module || first->module == module))
        return first;
    Strings names = {0};
    for (int i = 0; i < script->ops.count; i++) {
        const ScriptOp *op = script->ops.at[i];
        const char *own = script_string(op, "sym_name");
        if (own == name && op->module == module && op->regions.count && op->regions.at[0].yield)
            return op;
        if (own && own != name)
            PUSH(names, own);
    }
    if (!first)
        fail(error, NULL, "no transform.named_sequence @%s is defined%s", name,
             suggestion(name, names, "@", ""));
    return first;
}

const ScriptOp *find_sequence(Call *call, Attr *symbol)
{
    if (symbol->kind != ATTR_SYMBOL) {
        definite(call, "expected the name of a sequence, found %.80s", attr_text(symbol));
        return NULL;
    }
    const char *name = symbol->count ? symbol->items[symbol->count - 1]->text : symbol->text;
    const ScriptOp *sequence = sequence_named(
        call->interpreter->script, symbol->count ? NULL : call->op->module, name, call->why);
    call->interpreter->is_definite |= !sequence;
    return sequence;
}

bool run_sequence(Call *call, const ScriptOp *sequence, const Items *arguments, int count,
                  bool suppresses)
{
    Map *running = &call->interpreter->running;
    if (map_get(running, sequence))
        return definite(call, "@%s includes itself, which a sequence must not",
                        script_string(sequence, "sym_name"));
    map_put(running, sequence, sequence);
    bool has_succeeded = run_block(call, &sequence->regions.at[0], arguments, count, suppresses);
    map_put(running, sequence, NULL);
    return has_succeeded;
}

bool give_yielded(Call *call, const ScriptBlock *block, int first)
{
    Handles yielded = block->yield ? block->yield->operands : (Handles){0};
    Handles results = call->op->results;
    if (first + yielded.count != results.count)
        return definite(call, "%d handles are yielded, where %s needs %d", yielded.count,
                        call->op->name, results.count - first);
    for (int i = 0; i < yielded.count; i++) {
        if (yielded.at[i]->kind != results.at[first + i]->kind)
            return definite(call, "%s is yielded as %s, which is another kind of handle",
                            yielded.at[i]->name, results.at[first + i]->name);
        PUSH_ALL(call->results[first + i], yielded.at[i]->items);
    }
    return true;
}

/* Before named sequences, a script was a transform.sequence that stood in a module. */
static const ScriptOp *find_entry(const Script *script, const char *name, Diagnostic *error)
{
    const ScriptOp *entry = sequence_named(script, NULL, intern_string(name), error);
    bool is_default = !strcmp(name, "__transform_main");
    for (int i = 0; !entry && is_default && i < script->ops.count; i++)
        if (!strcmp(script->ops.at[i]->name, "transform.sequence"))
            entry = script->ops.at[i];
    if (!entry && script->ops.count)
        locate_error(error, script->ops.at[0]->location);
    else if (!entry)
        fail(error, NULL,
             "there is no transform script; add a transform.named_sequence @%s, "
             "or give --script FILE",
             name);
    return entry;
}

static bool run_entry(Interpreter *self, const ScriptOp *entry)
{
    Call call = new_call(self, entry);
    if (entry->binding->apply)
        return run_op(self, entry);
    Handles arguments = entry->regions.at[0].arguments;
    if (arguments.count != 1 || arguments.at[0]->kind != OP_HANDLE)
        return fail(&self->failure, entry->location,
                    "the entry point must take one argument, the handle to the payload");
    Items root = LIST(Items, const void *, self->module);
    return run_sequence(&call, entry, &root, 1, false) || locate_failure(&call);
}

bool run_script(const Script *script, ScriptOptions options, Op *module, Diagnostic *error)
{
    Interpreter self = {.script = script, .options = options, .module = module};
    const ScriptOp *entry = find_entry(script, options.entry, error);
    if (!entry || !resolve_context(module, &self.context, error))
        return false;
    self.context.is_explicit = self.context.is_literal = true;
    int first_new_id = next_value_id();
    track_rewrites(&self);
    bool has_succeeded = run_entry(&self, entry);
    track_rewrites(NULL);
    if (!has_succeeded) {
        *error = self.failure;
        return false;
    }
    erase_leftovers(&self, ops_within(module), first_new_id);
    normalize_module(module);
    return verify_module(module, error) ||
           fail(error, entry->location, "the script leaves invalid IR at %s: %s",
                error->location ? place_text(error->location) : "its end", error->message);
}
