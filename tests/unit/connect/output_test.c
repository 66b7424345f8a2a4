#include "connect/flat_file/output.h"

#include <criterion/criterion.h>
#include <dirent.h>
#include <ftw.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static pst_arena arena;
static pst_error error;
static char folder[] = "/tmp/penstock-output-XXXXXX";

static void enter_folder(void)
{
    cr_assert(mkdtemp(folder) && chdir(folder) == 0);
}

static int remove_entry(const char *path, const struct stat *facts, int kind, struct FTW *place)
{
    (void)facts;
    (void)kind;
    (void)place;
    return remove(path);
}

static void remove_folder(void)
{
    nftw(folder, remove_entry, 4, FTW_DEPTH | FTW_PHYS);
    pst_arena_free(&arena);
}

TestSuite(output, .init = enter_folder, .fini = remove_folder);

static pst_output written(const char *path, bool appends, const char *text)
{
    pst_output output;
    cr_assert_eq(pst_output_open(&output, path, appends, &arena, &error), PST_OK, "%s", error.message);
    cr_assert_eq(pst_output_write(&output, pst_string_of(text), &error), PST_OK);
    cr_assert_eq(pst_output_finish(&output, &error), PST_OK);
    return output;
}

static void publish(pst_output output)
{
    cr_assert_eq(pst_output_publish(&output, &error), PST_OK, "%s", error.message);
    cr_assert_null(pst_output_close(&output, true));
}

static const char *content(const char *path)
{
    pst_string text;
    return pst_file_load(path, &arena, &text, &error) == PST_OK ? text.bytes : "(missing)";
}

static size_t file_count(void)
{
    size_t count = 0;
    DIR *entries = opendir(".");
    while (entries && readdir(entries))
        count++;
    if (entries)
        closedir(entries);
    return count - 2;
}

Test(output, the_target_changes_only_on_publishing_and_keeps_its_mode)
{
    publish(written("t", false, "old"));
    chmod("t", 0604);
    pst_output output = written("t", false, "new");
    cr_assert_str_eq(content("t"), "old");
    publish(output);
    struct stat facts;
    cr_assert(stat("t", &facts) == 0 && (facts.st_mode & ACCESSPERMS) == 0604);
    cr_assert_str_eq(content("t"), "new");
    cr_assert_eq(file_count(), 1);
}

Test(output, a_link_is_followed_even_to_a_file_that_is_not_there_yet)
{
    cr_assert(mkdir("sub", 0777) == 0 && symlink("../real", "sub/link") == 0);
    publish(written("sub/link", false, "rows"));
    cr_assert_str_eq(content("real"), "rows");
    cr_assert_str_eq(content("sub/link"), "rows");
}

Test(output, unpublished_rows_stay_in_a_partial_file_until_a_run_succeeds)
{
    publish(written("t", false, "old"));
    pst_output output = written("t", true, "some");
    cr_assert_str_eq(pst_output_close(&output, true), "t.partial");
    cr_assert_str_eq(content("t.partial"), "some");
    cr_assert_str_eq(content("t"), "old");
    publish(written("t", true, "+all"));
    cr_assert_str_eq(content("t"), "old+all");
    cr_assert_eq(file_count(), 1);
}

Test(output, what_a_killed_run_left_is_cleared)
{
    pid_t killed = fork();
    if (killed == 0) {
        pst_output output;
        for (int i = 0; i < 2; i++)
            (void)!pst_output_open(&output, "t", false, &arena, &error);
        raise(SIGKILL);
    }
    cr_assert_eq(waitpid(killed, NULL, 0), killed);
    cr_assert_eq(file_count(), 2);
    publish(written("t", false, "rows"));
    cr_assert_eq(file_count(), 1);
}

Test(output, two_writers_that_append_both_land)
{
    pst_output first = written("t", true, "one");
    pst_output second = written("t", true, "two");
    publish(first);
    publish(second);
    cr_assert_str_eq(content("t"), "onetwo");
    cr_assert_eq(file_count(), 1);
}

Test(output, an_append_that_fails_halfway_is_undone)
{
    publish(written("t", false, "old"));
    pst_output output = written("t", true, "0123456789");
    struct rlimit before;
    cr_assert(signal(SIGXFSZ, SIG_IGN) != SIG_ERR && getrlimit(RLIMIT_FSIZE, &before) == 0);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){8, before.rlim_max});
    pst_status status = pst_output_publish(&output, &error);
    setrlimit(RLIMIT_FSIZE, &before);
    cr_assert_eq(status, PST_FAILED);
    cr_assert_str_eq(content(pst_output_close(&output, true)), "0123456789");
    cr_assert_str_eq(content("t"), "old");
}

Test(output, a_missing_folder_and_a_folder_in_the_way_are_named)
{
    pst_output output;
    cr_assert_eq(pst_output_open(&output, "none/t", false, &arena, &error), PST_FAILED);
    cr_assert_str_eq(error.message, "cannot create none/t: No such file or directory");
    cr_assert_eq(mkdir("sub", 0777), 0);
    cr_assert_eq(pst_output_open(&output, "sub", false, &arena, &error), PST_FAILED);
    cr_assert_str_eq(error.message, "cannot open sub: Is a directory");
}
