#include "runtime/catalogue/catalogue.h"

#include <string.h>
#include <strings.h>

const struct ks_live_column *ks_live_column(const struct ks_live_table *table, const char *name)
{
    ks_each(column, &table->columns)
        if (strcmp(column->name, name) == 0)
            return column;
    return NULL;
}

const struct ks_quirk *ks_live_quirk(const struct ks_live_table *table, const char *kind,
                                     const char *name)
{
    ks_each(quirk, &table->quirks)
        if (strcmp(quirk->kind, kind) == 0 && (!name || strcmp(quirk->name, name) == 0))
            return quirk;
    return NULL;
}

bool ks_column_required(const struct ks_live_column *live)
{
    return live->not_null && !live->has_default && !live->generated;
}

bool ks_column_loosens(const struct ks_column *plan, const struct ks_live_column *live)
{
    return live->not_null && !live->primary && !live->identity &&
           !(plan->flags & (KS_COLUMN_NOT_NULL | KS_COLUMN_KEY));
}

static const struct ks_column *planned_column(const struct ks_table *plan, const char *name)
{
    for (int i = 0; i < plan->column_count; i++)
        if (strcmp(plan->columns[i].name, name) == 0)
            return &plan->columns[i];
    return NULL;
}

const struct ks_live_column *ks_column_twin(const struct ks_table *plan,
                                            const struct ks_live_table *live, const char *name)
{
    ks_each(column, &live->columns)
        if (strcasecmp(column->name, name) == 0 && !planned_column(plan, column->name))
            return column;
    return NULL;
}

const struct ks_live_column *ks_column_counterpart(const struct ks_column *plan,
                                                   const struct ks_live_table *live)
{
    const struct ks_live_column *column = ks_live_column(live, plan->name);
    return column || !plan->former_name ? column : ks_live_column(live, plan->former_name);
}

bool ks_column_widens(const struct ks_column *plan, const struct ks_live_column *live)
{
    return plan->former_type && strcmp(plan->former_type, live->type) == 0;
}

bool ks_column_lacks_label(const struct ks_live_column *live, const void *label, size_t size)
{
    ks_each(own, &live->labels)
        if (strlen(*own) == size && memcmp(*own, label, size) == 0)
            return false;
    return true;
}

static bool is_textual(const char *type)
{
    return strcasestr(type, "char") || strcasestr(type, "text");
}

/* A table that kspec did not create has types with limits. */
static bool may_be_alike(const char *planned, const char *live)
{
    return strncmp(planned, live, strcspn(live, "(")) == 0 ||
           (is_textual(planned) && is_textual(live));
}

bool ks_column_may_be_renamed(const struct ks_table *plan, const struct ks_column *column,
                              const struct ks_live_table *live)
{
    size_t place = (size_t)(column - plan->columns);
    if (column->flags & KS_COLUMN_ADDED || place >= live->columns.count ||
        !may_be_alike(column->type, live->columns.items[place].base_type))
        return false;
    for (const struct ks_column *each = plan->columns; each < plan->columns + plan->column_count;
         each++)
        if (ks_column_counterpart(each, live) == &live->columns.items[place])
            return false;
    return true;
}

static bool same_type(const struct ks_column *plan, const struct ks_live_column *live)
{
    return strcmp(plan->type, live->type) == 0 &&
           strcmp(plan->base_type ? plan->base_type : plan->type, live->base_type) == 0 &&
           strcmp(plan->parts ? plan->parts : "", live->parts ? live->parts : "") == 0;
}

/* The planned column that the live one is, or is about to be renamed to; or NULL. */
static const struct ks_column *plan_for(const struct ks_table *plan,
                                        const struct ks_live_table *live,
                                        const struct ks_live_column *column)
{
    for (const struct ks_column *each = plan->columns; each < plan->columns + plan->column_count;
         each++)
        if (each->former_name && ks_column_counterpart(each, live) == column)
            return each;
    return planned_column(plan, column->name);
}

static enum ks_fit column_fit(const struct ks_table *table, const struct ks_column *plan,
                              const struct ks_live_column *live, bool evolve, const char **why)
{
    bool widens = plan && ks_column_widens(plan, live);
    /* A plan for a new label asks for nothing else, and a type's name may list its labels. */
    if (plan && (live->generated || !(widens || plan->new_label || same_type(plan, live)))) {
        *why = live->generated ? "is generated" : "has another type than the code was built for";
        return KS_DIFFERS;
    }
    if (widens || (plan && plan->new_label &&
                   ks_column_lacks_label(live, plan->new_label, strlen(plan->new_label)))) {
        *why = widens ? "is too narrow" : "lacks a label";
        return KS_FITS_EVOLVED;
    }
    if (!table->inserts)
        return KS_FITS;
    if (plan && evolve && ks_column_loosens(plan, live)) {
        *why = "is NOT NULL";
        return KS_FITS_EVOLVED;
    }
    if (ks_column_required(live) && !(plan && plan->flags & KS_COLUMN_ALWAYS)) {
        *why = "is NOT NULL, and not every record fills it";
        return KS_DIFFERS;
    }
    return KS_FITS;
}

enum ks_fit ks_table_fit(const struct ks_table *plan, const struct ks_live_table *live, bool evolve,
                         struct ks_arena *arena, const char **why)
{
    enum ks_fit worst = KS_FITS;
    evolve &= !ks_live_quirk(live, "view", NULL);
    ks_each(column, &live->columns) {
        const char *reason = NULL;
        const struct ks_column *planned = plan_for(plan, live, column);
        enum ks_fit fit = column_fit(plan, planned, column, evolve, &reason);
        if (planned && planned->flags & (KS_COLUMN_KEY | KS_COLUMN_NULL_KEY) &&
            !(planned->flags & KS_COLUMN_NULL_KEY) !=
                !ks_live_quirk(live, "null-key", column->name)) {
            fit = KS_DIFFERS;
            reason = "differs in NULLS NOT DISTINCT from what the code was built for";
        }
        if (fit > worst) {
            worst = fit;
            *why = ks_format(arena, "column \"%s\" (%s) %s", column->name, column->type, reason);
        }
    }
    for (int i = 0; i < plan->column_count; i++) {
        const char *name = plan->columns[i].name;
        if (ks_live_column(live, name))
            continue;
        /* Only the compiler knows the names before the last. */
        bool is_plain = plan->columns[i].former_name
                            ? ks_column_counterpart(&plan->columns[i], live) != NULL
                            : !ks_column_twin(plan, live, name);
        enum ks_fit fit = evolve && is_plain ? KS_FITS_EVOLVED : KS_DIFFERS;
        if (fit > worst) {
            worst = fit;
            *why = ks_format(arena, "column \"%s\" is missing", name);
        }
    }
    return worst;
}

int ks_cell_named(const struct ks_write *write, const char *column)
{
    for (int cell = 0; cell < write->column_count; cell++)
        if (strcmp(ks_cell_column(write, cell)->name, column) == 0)
            return cell;
    return -1;
}

size_t ks_keys_among(const struct ks_write *write, const struct ks_strings *columns)
{
    size_t count = 0;
    ks_each(column, columns) {
        int cell = ks_cell_named(write, *column);
        count += cell >= 0 && cell < write->key_count;
    }
    return count;
}
