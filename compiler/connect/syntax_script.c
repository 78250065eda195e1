/* A shell script that sends configs to Connect's REST API. Any word of it that is a config in JSON
 * counts, whichever flag, pipe or variable takes it to curl. */
#include <string.h>

#include "compiler/connect/shell.h"
#include "compiler/connect/syntax.h"

struct request {
    const char *json, *at;
    const char *name; /* from the URL, or NULL */
};

struct requests {
    struct request *items;
    size_t count, capacity;
    struct ks_map positions; /* in the list, by their JSON */
};

bool syntax_is_script(const struct config_file *file)
{
    if (syntax_has_ending(file, ".sh") || syntax_has_ending(file, ".bash"))
        return true;
    for (const char *line = file->text; *line; line += strcspn(line, "\n")) {
        line += strspn(line, " \t\r\n$");
        size_t size = strcspn(line, "#=:\n");
        if (config_after(line, "#!/") || config_after(line, "#! /") ||
            memmem(line, size, "curl ", strlen("curl ")))
            return true;
    }
    return false;
}

/* It may follow -d, --data= or NAME= in the same word. */
static const char *json_in(const char *word)
{
    const char *start = word + strcspn(word, "{\"'$:");
    return *start == '{' && strstr(start, "\"connector.class\"") ? start : NULL;
}

/* PUT /connectors/NAME/config */
static const char *name_in(struct ks_arena *arena, const struct shell_command *command)
{
    ks_each(word, command) {
        const char *name = json_in(word->text) ? NULL : strstr(word->text, "/connectors/");
        name = name ? name + strlen("/connectors/") : "";
        if (config_after(name + strcspn(name, "/%"), "/config"))
            return ks_strndup(arena, name, strcspn(name, "/"));
    }
    return NULL;
}

/* A config that is put in a variable comes again where that is sent. */
static void add_request(struct ks_arena *arena, struct requests *all, struct request request)
{
    const size_t *position = ks_map_find(&all->positions, request.json);
    struct request *earlier = position ? &all->items[*position] : NULL;
    if (!earlier || (earlier->name && request.name && strcmp(earlier->name, request.name) != 0)) {
        ks_map_set(&all->positions, arena, request.json,
                   ks_copy(arena, &all->count, sizeof all->count));
        ks_push(arena, all, request);
    } else if (!earlier->name) {
        earlier->name = request.name;
    }
}

static bool read_request(struct config_file *file, const struct request *request)
{
    struct config_tables *tables = &file->input->tables;
    struct config_file *part = syntax_part(file, request->at, request->json);
    size_t first = tables->count;
    if (!part || !syntax_read_json(part))
        return false;
    for (size_t i = first; i < tables->count; i++) {
        if (request->name)
            config_imply((struct config){tables->items[i], ""}, "name", request->name);
        ks_push(&file->c->arena, &tables->items[i]->notes,
                "Assumed: the script sent the config as it is written there.");
    }
    return true;
}

static bool report_none(struct config_file *file, const struct shell_script *script)
{
    ks_each(command, &script->commands)
        ks_each(word, command)
            if (*word->text == '@' && strcasestr(word->text, ".json"))
                return syntax_error(file, word->at, "this script sends a config from another file",
                                    ks_format(&file->c->arena, "import %s", word->text + 1));
    return syntax_error(file, file->text, "this script holds no connector's config as JSON",
                        "GET /connectors/NAME on a worker gives a connector's config");
}

/* The shell would choke on them, but an editor or git may have added them since. */
static void remove_carriage_returns(struct config_file *file)
{
    char *to = file->text;
    for (const char *from = file->text; *from; from++)
        if (from[0] != '\r' || from[1] != '\n')
            *to++ = *from;
    *to = '\0';
    file->source.size = (size_t)(to - file->text);
}

bool syntax_read_script(struct config_file *file)
{
    struct ks_arena *arena = &file->c->arena;
    remove_carriage_returns(file);
    struct shell_script script = shell_read(arena, file->text);
    struct requests requests = {0};
    ks_each(command, &script.commands) {
        const char *name = name_in(arena, command);
        ks_each(word, command)
            if (json_in(word->text))
                add_request(arena, &requests,
                            (struct request){json_in(word->text), word->at, name});
    }

    /* Any other word may be a secret. */
    syntax_blot(file, 0, file->source.size);
    if (script.fault)
        return syntax_error(file, script.fault_at, script.fault,
                            "mend the script, or save the config's JSON in a file of its own");
    ks_each(request, &requests)
        if (!read_request(file, request))
            return false;
    return requests.count || report_none(file, &script);
}
