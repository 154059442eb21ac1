// Code generated from core/api by `make generate`. DO NOT EDIT.

#include "call_linux.h"

void hcgo_run(hcgo_call *c) {
    switch (c->job) {
    case 0:
        holecopy_copy_file((void *)c->slots[0], (void *)c->slots[1], c->options, c->report, &c->error);
        break;
    case 1:
        holecopy_copy_fd((int)c->slots[0], (int)c->slots[1], c->options, c->report, &c->error);
        break;
    case 2:
        holecopy_copy_ranges((int)c->slots[0], (int)c->slots[1], (void *)c->slots[2], (size_t)c->slots[3], c->options, c->report, &c->error);
        break;
    case 3:
        holecopy_copy_tree((void *)c->slots[0], (void *)c->slots[1], c->options, c->report, &c->error);
        break;
    case 4:
        holecopy_merge((void *)c->slots[0], (void *)c->slots[1], (size_t)c->slots[2], (size_t)c->slots[3], (void *)c->slots[4], c->options, c->report, &c->error);
        break;
    case 5:
        holecopy_merge_in_place((void *)c->slots[0], (void *)c->slots[1], (size_t)c->slots[2], (size_t)c->slots[3], c->options, c->report, &c->error);
        break;
    case 6:
        holecopy_write_map((void *)c->slots[0], (void *)c->slots[1], c->options, c->report, &c->error);
        break;
    case 7:
        holecopy_make_diff((void *)c->slots[0], (void *)c->slots[1], (void *)c->slots[2], c->options, c->report, &c->error);
        break;
    case 8:
        holecopy_fold((void *)c->slots[0], (size_t)c->slots[1], (size_t)c->slots[2], (void *)c->slots[3], c->options, c->report, &c->error);
        break;
    case 9:
        holecopy_seal((void *)c->slots[0], (size_t)c->slots[1], c->options, c->report, &c->error);
        break;
    case 10:
        holecopy_compare((void *)c->slots[0], (void *)c->slots[1], c->options, c->report, &c->error);
        break;
    case 11:
        holecopy_digest((void *)c->slots[0], c->options, c->report, &c->error);
        break;
    case 12:
        holecopy_dig_holes((void *)c->slots[0], c->options, c->report, &c->error);
        break;
    case 13:
        holecopy_usage((void *)c->slots[0], c->options, c->report, &c->error);
        break;
    case 14:
        holecopy_copy_stream((void *)c->slots[0], (void *)c->slots[1], c->options, c->report, &c->error);
        break;
    case 15:
        holecopy_pack((void *)c->slots[0], (size_t)c->slots[1], (size_t)c->slots[2], (void *)c->slots[3], c->options, c->report, &c->error);
        break;
    case 16:
        holecopy_unpack((void *)c->slots[0], (void *)c->slots[1], c->options, c->report, &c->error);
        break;
    case 17:
        holecopy_open_image((void *)c->slots[0], (void *)c->slots[1], (size_t)c->slots[2], (size_t)c->slots[3], c->options, c->report, &c->error);
        break;
    }
}
