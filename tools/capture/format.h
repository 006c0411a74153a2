/* The stored format of a capture, which every later release must open. docs/captures.md describes it. */
#pragma once

#include "runtime/capture/exchange.h"

#define SCL_CAPTURE_FORMAT "softcl-capture"
#define SCL_CAPTURE_VERSION 1
#define SCL_CAPTURE_MANIFEST "manifest.json"

enum { SCL_CAPTURE_MANIFEST_MIB = 64, SCL_CAPTURE_PROGRAM_MIB = 256 };

/* A table of these ends with one that has no word. */
struct scl_word {
    const char *word;
    uint64_t value;
};

extern const struct scl_word scl_format_block_kinds[], scl_format_argument_kinds[], scl_format_flags[],
    scl_format_image_types[], scl_format_orders[], scl_format_channels[], scl_format_addressing_modes[],
    scl_format_filters[];

/* Returns "" if the table lacks the value. */
const char *scl_format_word(const struct scl_word *table, uint64_t value);

/* Returns NULL if the table lacks the word. */
const struct scl_word *scl_format_find(const struct scl_word *table, const char *word);

/* 0 for a format that softcl lacks. */
uint64_t scl_format_image_texel_bytes(const struct scl_captured_image *image);

/* Sets the size of one of an image's levels, and returns its bytes when packed. Saturates. */
uint64_t scl_format_level(const struct scl_captured_image *image, uint32_t level, uint64_t size[3]);
