// Renaming a new file over the old is safe even if the machine stops, but the new one has none of
// the old one's identity. A file that would lose something by that is written where it is.
#include "cli/replace.h"

#include "base/error.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

static bool refuse(const char *path, const char *cause, GError **error) {
    g_set_error(error, ERROR_DOMAIN, ERROR_INPUT, "cannot write '%s': %s", path, cause);
    return false;
}

static bool can_be_made_anew(const char *path, const struct stat *old) {
    g_autofree char *folder = g_path_get_dirname(path);
    struct stat parent;
    if (stat(folder, &parent) != 0 || access(folder, W_OK) != 0)
        return false;
    gid_t group = parent.st_mode & S_ISGID ? parent.st_gid : getegid();
    return old->st_nlink == 1 && old->st_uid == geteuid() && old->st_gid == group &&
           listxattr(path, NULL, 0) <= 0;
}

// Returns 0, or the errno of a failure.
static int write_whole(int fd, const char *data, size_t size) {
    for (size_t done = 0; done < size;) {
        ssize_t count = pwrite(fd, data + done, size - done, (off_t)done);
        if (count < 0)
            return errno;
        done += (size_t)count;
    }
    return ftruncate(fd, (off_t)size) == 0 && fsync(fd) == 0 ? 0 : errno;
}

static bool overwrite(const char *path, const char *data, size_t size, GError **error) {
    g_autofree char *old = NULL;
    size_t old_size = 0;
    if (!g_file_get_contents(path, &old, &old_size, error))
        return false;
    int fd = open(path, O_RDWR | O_CLOEXEC);
    if (fd < 0)
        return refuse(path, g_strerror(errno), error);
    // A full disk shows before the first byte changes.
    int cause = size > 0 ? posix_fallocate(fd, 0, (off_t)size) : 0;
    if (!cause)
        cause = write_whole(fd, data, size);
    if (cause)
        write_whole(fd, old, old_size);
    close(fd);
    return !cause || refuse(path, g_strerror(cause), error);
}

static bool make_anew(const char *path, const char *data, size_t size, const struct stat *old,
                      GError **error) {
    mode_t mask = umask(0);
    bool written =
        g_file_set_contents_full(path, data, (gssize)size, G_FILE_SET_CONTENTS_CONSISTENT,
                                 (int)(old ? old->st_mode & 07777 : 0666 & ~mask), error);
    umask(mask);
    return written;
}

bool replace_file(const char *path, const char *data, size_t size, GError **error) {
    struct stat old;
    bool exists = stat(path, &old) == 0;
    if (exists && !S_ISREG(old.st_mode))
        return refuse(path, "it is not a regular file", error);
    if (exists && access(path, W_OK) != 0)
        return refuse(path, g_strerror(errno), error);
    // An interrupt must leave neither a temporary file nor half of a file behind.
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, &before);
    char *resolved = realpath(path, NULL);
    const char *target = resolved ? resolved : path;
    bool written = !exists || can_be_made_anew(target, &old)
                       ? make_anew(target, data, size, exists ? &old : NULL, error)
                       : overwrite(target, data, size, error);
    free(resolved);
    sigprocmask(SIG_SETMASK, &before, NULL);
    return written;
}
