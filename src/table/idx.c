/* IDX files of unsigned bytes, as MNIST and Fashion-MNIST come; zlib reads them gzipped or not. */
#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <zlib.h>

#include "base/memory.h"
#include "table/dde_examples.h"

enum { UNSIGNED_BYTE = 0x08, MOST_BYTES = 1 << 30 };

typedef struct {
  int count, width;
} idx_shape;

static void close_stream(gzFile *stream) {
  if (*stream) gzclose(*stream);
}

static rc_status read_shape(gzFile stream, idx_shape *shape) {
  uint8_t word[4];
  const int found = gzread(stream, word, 4);
  RC_REQUIRE(found >= 0, RC_BAD_INPUT, "it is damaged or cannot be read");
  RC_REQUIRE(found == 4 && !word[0] && !word[1] && word[3], RC_BAD_INPUT, "it is not an IDX file");
  RC_REQUIRE(word[2] == UNSIGNED_BYTE, RC_BAD_INPUT,
             "its IDX type is 0x%02x, and only unsigned bytes (0x08) are read", word[2]);
  uint64_t bytes = 1;
  for (int axis = 0, rank = word[3]; axis < rank; axis++) {
    RC_REQUIRE(gzread(stream, word, 4) == 4, RC_BAD_INPUT, "it is damaged or cut short");
    bytes *= (uint32_t)word[0] << 24 | word[1] << 16 | word[2] << 8 | word[3];
    RC_REQUIRE(bytes > 0, RC_BAD_INPUT, "it holds no values");
    RC_REQUIRE(bytes <= MOST_BYTES, RC_BAD_INPUT, "it is larger than the limit of 1 GiB");
    if (axis == 0) shape->count = (int)bytes;
    shape->width = (int)bytes / shape->count;
  }
  return RC_OK;
}

bool rc_is_idx(const char *path) {
  struct stat file; /* a look into a pipe would use up its start */
  if (stat(path, &file) != 0 || !S_ISREG(file.st_mode)) return false;
  RC_SCOPED(close_stream) gzFile stream = gzopen(path, "rb");
  idx_shape shape;
  return stream && read_shape(stream, &shape) == RC_OK;
}

static rc_status read_idx(const char *path, idx_shape *shape, uint8_t **values) {
  RC_SCOPED(close_stream) gzFile stream = gzopen(path, "rb");
  RC_REQUIRE(stream, RC_BAD_INPUT, "%s", strerror(errno));
  RC_TRY(read_shape(stream, shape));
  const int bytes = shape->count * shape->width;
  /* Asking for a byte too many makes zlib read to the end, and compare the checksum. */
  RC_ALLOCATE(*values, bytes + 1);
  const int found = gzread(stream, *values, bytes + 1);
  int code;
  gzerror(stream, &code);
  RC_REQUIRE(code == Z_OK && found >= bytes, RC_BAD_INPUT, "it is damaged or cut short");
  RC_REQUIRE(found == bytes, RC_BAD_INPUT, "it is longer than its header says");
  return RC_OK;
}

rc_status rc_examples_read_idx(const char *images, const char *labels, rc_examples *examples) {
  idx_shape image_shape = {0}, label_shape = {0};
  RC_AUTO uint8_t *bytes = NULL;
  RC_TRY_IN(read_idx(labels, &label_shape, &bytes), labels);
  RC_REQUIRE(label_shape.width == 1, RC_BAD_INPUT,
             "%s holds %d values an example, so it is no list of labels; give the images first",
             labels, label_shape.width);
  RC_TRY_IN(read_idx(images, &image_shape, &examples->pixels), images);
  RC_REQUIRE(image_shape.count == label_shape.count, RC_BAD_INPUT,
             "%s holds %d images, but %s holds %d labels", images, image_shape.count, labels,
             label_shape.count);
  RC_REQUIRE(label_shape.count <= RC_DDE_MAX_EXAMPLES, RC_BAD_INPUT,
             "%s holds more than the limit of %d examples", labels, RC_DDE_MAX_EXAMPLES);
  examples->count = image_shape.count;
  examples->inputs = image_shape.width;
  RC_ALLOCATE(examples->labels, examples->count);
  for (int k = 0; k < examples->count; k++) examples->labels[k] = bytes[k];
  return RC_OK;
}
