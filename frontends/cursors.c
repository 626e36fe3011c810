#include "frontends/cursors.h"

// libclang takes the driver's arguments, and reads the files as the compiler saw them.
Parse parse_again(const Source *source, char **arguments, GHashTable *changed) {
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_add_many(builder, "-x", "cl", "--target=spir64", "-cl-no-stdinc", "-nostdinc",
                            NULL);
    for (char **argument = arguments; *argument; argument++)
        g_strv_builder_add_many(builder, "-Xclang", *argument, NULL);
    g_auto(GStrv) words = g_strv_builder_end(builder);

    g_autofree char *path = g_canonicalize_filename(source->path, NULL);
    g_autofree struct CXUnsavedFile *files = g_new(struct CXUnsavedFile, source->files->len);
    for (guint i = 0; i < source->files->len; i++) {
        const SourceFile *file = g_ptr_array_index(source->files, i);
        const GString *text = changed ? g_hash_table_lookup(changed, file) : NULL;
        files[i] = (struct CXUnsavedFile){i ? file->path : path, text ? text->str : file->code,
                                          text ? text->len : file->size};
    }
    Parse parse = {source, arguments, clang_createIndex(0, 0), NULL};
    // Without the detailed record, libclang forgets what #if left out.
    parse.unit = clang_parseTranslationUnit(parse.index, path, (const char *const *)words,
                                            (int)g_strv_length(words), files, source->files->len,
                                            CXTranslationUnit_DetailedPreprocessingRecord);
    return parse;
}

void parse_clear(Parse *parse) {
    clang_disposeTranslationUnit(parse->unit);
    clang_disposeIndex(parse->index);
}

Position parse_position(const Parse *parse, CXSourceLocation location, Decompose *decompose) {
    CXFile file = NULL;
    unsigned line = 0;
    unsigned column = 0;
    decompose(location, &file, &line, &column, NULL);
    g_autofree char *name = take_string(clang_getFileName(file));
    return source_locate(parse->source, name, line, column);
}

Spot parse_spot(const Parse *parse, CXSourceLocation location, Decompose *decompose) {
    CXFile file = NULL;
    unsigned offset = 0;
    decompose(location, &file, NULL, NULL, &offset);
    g_autofree char *name = take_string(clang_getFileName(file));
    return (Spot){source_file(parse->source, name), offset};
}

// Only the tokenizer sees through macros.
CXSourceLocation parse_spelling(const Parse *parse, CXCursor literal) {
    CXSourceLocation location = clang_getCursorLocation(literal);
    CXToken *tokens = NULL;
    unsigned count = 0;
    clang_tokenize(parse->unit, clang_getRange(location, location), &tokens, &count);
    if (count > 0)
        location = clang_getTokenLocation(parse->unit, tokens[0]);
    clang_disposeTokens(parse->unit, tokens, count);
    return location;
}

char *take_string(CXString string) {
    char *copy = g_strdup(clang_getCString(string));
    clang_disposeString(string);
    return copy;
}

typedef struct {
    CXCursor *first;
    unsigned room, count;
    CXCursor last;
} Children;

static enum CXChildVisitResult add_child(CXCursor cursor, CXCursor parent, CXClientData data) {
    (void)parent;
    Children *children = data;
    if (children->count < children->room)
        children->first[children->count] = cursor;
    children->count++;
    children->last = cursor;
    return CXChildVisit_Continue;
}

unsigned cursor_children(CXCursor cursor, CXCursor *children, unsigned room) {
    Children found = {.first = children, .room = room};
    clang_visitChildren(cursor, add_child, &found);
    return found.count;
}

CXCursor cursor_last_child(CXCursor cursor) {
    Children found = {.last = clang_getNullCursor()};
    clang_visitChildren(cursor, add_child, &found);
    return found.last;
}

bool cursor_is_double(CXCursor cursor) {
    enum CXTypeKind kind = clang_getCanonicalType(clang_getCursorType(cursor)).kind;
    return clang_isExpression(cursor.kind) && (kind == CXType_Double || kind == CXType_LongDouble);
}

bool cursor_number(CXCursor cursor, double *value) {
    CXEvalResult result = clang_Cursor_Evaluate(cursor);
    if (!result)
        return false;
    CXEvalResultKind kind = clang_EvalResult_getKind(result);
    if (kind == CXEval_Float)
        *value = clang_EvalResult_getAsDouble(result);
    else if (kind == CXEval_Int && clang_EvalResult_isUnsignedInt(result))
        *value = (double)clang_EvalResult_getAsUnsigned(result);
    else if (kind == CXEval_Int)
        *value = (double)clang_EvalResult_getAsLongLong(result);
    clang_EvalResult_dispose(result);
    return kind == CXEval_Float || kind == CXEval_Int;
}

bool type_is_made_of_floats(CXType type) {
    type = clang_getCanonicalType(type);
    return type.kind == CXType_Float || type.kind == CXType_Half ||
           (type.kind == CXType_ExtVector && type_is_made_of_floats(clang_getElementType(type)));
}
