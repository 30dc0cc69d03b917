#include "daemon/store/key.h"

#include <link.h>
#include <stdio.h>

enum { BUILD_ID_LIMIT = 32 };

static void
find_build_note(const char *notes, size_t size, size_t alignment, char *text)
{
    for (size_t at = 0; at + sizeof(ElfW(Nhdr)) <= size;) {
        const ElfW(Nhdr) *note = (const void *)(notes + at);
        size_t value = align_up(at + sizeof *note + note->n_namesz, alignment);
        if (note->n_type == NT_GNU_BUILD_ID && note->n_namesz == sizeof ELF_NOTE_GNU)
            write_hex(text, notes + value, MIN(note->n_descsz, BUILD_ID_LIMIT));
        at = align_up(value + note->n_descsz, alignment);
    }
}

static int
search_program(struct dl_phdr_info *program, size_t size, void *text)
{
    (void)size;
    for (int i = 0; i < program->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &program->dlpi_phdr[i];
        /* NOLINTNEXTLINE(performance-no-int-to-ptr): the loader gives addresses as integers. */
        const char *start = (const char *)(program->dlpi_addr + segment->p_vaddr);
        if (segment->p_type == PT_NOTE)
            find_build_note(start, segment->p_memsz, MAX(segment->p_align, 4), text);
    }
    return 1; /* the program comes first, and its libraries do not matter */
}

const char *
build_id(void)
{
    static char text[2 * BUILD_ID_LIMIT + 1];
    if (!text[0])
        dl_iterate_phdr(search_program, text);
    return text;
}

void
body_hash_advance(struct body_hash *hash, const uint8_t *body, size_t size)
{
    if (hash->size == 0)
        hasher_start(&hash->hasher);
    hasher_add(&hash->hasher, body + hash->size, size - hash->size);
    hash->size = size;
}

struct key
key_finish(struct body_hash *hash, const char *tenant)
{
    struct hasher *body = &hash->hasher;
    struct hasher without_build = *body;
    struct digest input = hasher_finish(&without_build);
    input = digest_of(&input, sizeof input, tenant, strlen(tenant));

    struct key key;
    hasher_add(body, build_id(), strlen(build_id()));
    key.content = hasher_finish(body);
    key.scoped = digest_of(&key.content, sizeof key.content, tenant, strlen(tenant));
    memcpy(key.scoped.bytes, input.bytes, KEY_INPUT_BYTES);
    key.recent = key.scoped;
    return key;
}

struct digest
key_content(const void *body, size_t size, const char *build)
{
    return digest_of(body, size, build, strlen(build));
}

struct digest
entry_checksum(const struct digest *key, const char *tenant, const void *reply, size_t size)
{
    struct hasher hasher;
    hasher_start(&hasher);
    hasher_add(&hasher, key, sizeof *key);
    hasher_add(&hasher, tenant, strlen(tenant) + 1);
    hasher_add(&hasher, reply, size);
    return hasher_finish(&hasher);
}

struct scope
scope_of(const char *tenant, bool with_apps)
{
    struct scope scope;
    snprintf(scope.first, sizeof scope.first, "%s", tenant);
    /* '~' sorts after every character of an app id. */
    snprintf(scope.last, sizeof scope.last, "%s%s", tenant, with_apps ? "~" : "");
    return scope;
}

bool
scope_holds(const struct scope *scope, const char *tenant)
{
    return strcmp(scope->first, tenant) <= 0 && strcmp(tenant, scope->last) <= 0;
}
