/* Writing a journal. */
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/output.h"
#include "journal/journal_format.h"

rc_journal rc_journal_named(const char *folder, int run, int rank) {
  rc_journal journal = {0};
  snprintf(journal.path, sizeof journal.path, "%s/" RC_JOURNAL_NAME, folder, run, rank);
  return journal;
}

static rc_status check(const rc_journal *journal, bool done) {
  RC_REQUIRE(done, RC_FAILED, "cannot write %s: %s", journal->path, strerror(errno));
  return RC_OK;
}

static rc_status write_all(const rc_journal *journal, const void *bytes, size_t count) {
  for (size_t done = 0; done < count;) {
    const ssize_t written =
        TEMP_FAILURE_RETRY(write(journal->descriptor, (const char *)bytes + done, count - done));
    RC_TRY(check(journal, written > 0));
    done += written;
  }
  return RC_OK;
}

static bool finish_sync(rc_journal *journal) {
  struct aiocb *syncing = &journal->syncing;
  if (syncing->aio_fildes == 0) return true;
  int error;
  while ((error = aio_error(syncing)) == EINPROGRESS)
    aio_suspend((const struct aiocb *[]){syncing}, 1, NULL);
  aio_return(syncing);
  syncing->aio_fildes = 0;
  errno = error;
  return error == 0;
}

rc_status rc_journal_append(rc_journal *journal, uint64_t fingerprint, int number, int tag,
                            const void *payload, size_t bytes) {
  RC_TRY(check(journal, finish_sync(journal)));
  if (journal->descriptor <= 0) {
    journal->descriptor = open(journal->path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    RC_TRY(check(journal, journal->descriptor >= 0));
    RC_TRY(rc_sync_folder_of(journal->path));
  }
  rc_record_header header = {.magic = RC_RECORD_MAGIC,
                             .fingerprint = fingerprint,
                             .number = number,
                             .tag = tag,
                             .bytes = bytes};
  header.checksum = rc_record_checksum(&header, payload);
  RC_TRY(write_all(journal, &header, sizeof header));
  return write_all(journal, payload, bytes);
}

rc_status rc_journal_sync(rc_journal *journal) {
  RC_TRY(check(journal, finish_sync(journal)));
  return check(journal, journal->descriptor <= 0 || fdatasync(journal->descriptor) == 0);
}

rc_status rc_journal_start_sync(rc_journal *journal) {
  RC_TRY(check(journal, finish_sync(journal)));
  journal->syncing =
      (struct aiocb){.aio_fildes = journal->descriptor, .aio_sigevent.sigev_notify = SIGEV_NONE};
  if (journal->descriptor > 0 && aio_fsync(O_DSYNC, &journal->syncing) == 0) return RC_OK;
  journal->syncing.aio_fildes = 0;
  return rc_journal_sync(journal);
}

void rc_journal_release(rc_journal *journal) {
  finish_sync(journal);
  if (journal->descriptor > 0) close(journal->descriptor);
  journal->descriptor = 0;
}
