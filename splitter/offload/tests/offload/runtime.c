/* Stands in for the SYCL runtime, and prints what it is handed. LAYOUT is 2 or 3. */
#include <stdint.h>
#include <stdio.h>

struct property { char *name; unsigned char *value; uint32_t type; uint64_t size; };
struct set { char *name; struct property *begin, *end; };
struct entry { void *address; char *name; uint64_t size; int32_t flags, reserved; };
struct image {
    uint16_t version;
    uint8_t kind, format;
    char *target, *compile_options, *link_options;
#if LAYOUT == 2
    char *manifest, *manifest_end;
#endif
    char *code, *code_end;
    struct entry *entries, *entries_end;
    struct set *sets, *sets_end;
};
struct descriptor { uint16_t version, count; struct image *images; void *entries, *entries_end; };

static struct descriptor *registered;

static void print_set(struct set *set) {
    printf("  [%s]%s\n", set->name, set->begin ? "" : " null");
    for (struct property *property = set->begin; property != set->end; property++) {
        printf("    %s: type %u, size %lu", property->name, property->type, property->size);
        if ((uintptr_t)property->value % 8) printf(" misaligned");
        for (uint64_t i = 0; property->value && i < property->size; i++)
            printf(" %02x", property->value[i]);
        puts("");
    }
}

void __sycl_register_lib(struct descriptor *descriptor) {
    registered = descriptor;
    printf("descriptor %d with %d images\n", descriptor->version, descriptor->count);
    if (descriptor->entries || descriptor->entries_end) puts("host entries");
    for (struct image *image = descriptor->images; image != descriptor->images + descriptor->count; image++) {
        printf("image %d, kind %d, format %d, for %s '%s' '%s': %.*s\n", image->version, image->kind,
               image->format, image->target, image->compile_options, image->link_options,
               (int)(image->code_end - image->code), image->code);
        if ((uintptr_t)image->code % 16) puts("  misaligned");
        for (struct entry *entry = image->entries; entry != image->entries_end; entry++)
            printf("  entry %s\n", entry->name);
        for (struct set *set = image->sets; set != image->sets_end; set++) print_set(set);
    }
}

void __sycl_unregister_lib(struct descriptor *descriptor) {
    puts(descriptor == registered ? "unregistered" : "another descriptor");
}

/* 101 is the earliest priority that is the user's. */
__attribute__((constructor(101))) static void start(void) { puts("constructor"); }
__attribute__((destructor(101))) static void stop(void) { puts("destructor"); }

int main(void) { return 0; }
