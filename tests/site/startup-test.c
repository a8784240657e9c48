// SPDX-License-Identifier: GPL-2.0-or-later
#include <libgen.h>
#include <string.h>

#include "lib/file.h"
#include "lib/xalloc.h"
#include "tests/harness/unit.h"
#include "validator/site/binary.h"
#include "validator/site/startup.h"

#define UNIT "lib/systemd/system/slurmctld.service"
#define DROP_INS "systemd/system/slurmctld.service.d"
#define WRAPPER "#!/bin/sh\n: >ran\necho slurm-wlm 23.02.7-2\n"

static const char *root;

static void put_bytes(const char *path, const void *bytes, size_t length)
{
    AUTO_FREE char *copy = xstrdup(path);
    ck_assert_int_eq(file_make_directories(dirname(copy), 0755, NULL), 0);
    ck_assert_int_eq(file_replace(AT_FDCWD, path, bytes, length, 0755, false, NULL), 0);
}

static void put(const char *path, const char *text)
{
    put_bytes(path, text, strlen(text));
}

static void enter_root(void)
{
    umask(022);
    root = unit_scratch_directory();
    ck_assert_int_eq(chdir(root), 0);
    unsetenv("SLURM_CONF");
    put(UNIT, "[Unit]\nConditionPathExists=/site/slurm.conf\n[Service]\n"
              "EnvironmentFile=-/etc/sysconfig/slurmctld\nEnvironmentFile=-/etc/default/slurmctld\n"
              "ExecStart=/absent/slurmctld -D $SLURMCTLD_OPTIONS\n");
}

static const struct {
    const char *text;
    const char *conf_path;
    bool ignore_errors;
    enum startup_recovery recovery;
} defaults[] = {
    {"#SLURMCTLD_OPTIONS=-c\n", NULL, false, RECOVER_JOBS},
    {"SLURMCTLD_OPTIONS=\"-i -f /a.conf\"\n", "/a.conf", true, RECOVER_JOBS},
    {"SLURMCTLD_OPTIONS='-vRif/a.conf'\r\n", "/a.conf", true, RECOVER_EVERYTHING},
    {"SLURMCTLD_OPTIONS=-R \\\n -c\n", NULL, false, RECOVER_NOTHING},
    {"SLURMCTLD_OPTIONS=-c -r -L/log/ci -n -5 --systemd -f", NULL, false, RECOVER_JOBS},
};

START_TEST(takes_options_from_the_environment_file)
{
    put("etc/default/slurmctld", defaults[_i].text);
    for (int has_unit = 1; has_unit >= 0; has_unit--) {
        AUTO_STARTUP struct startup startup;
        startup_discover(&startup, root);
        ck_assert_pstr_eq(startup.options.conf_path, defaults[_i].conf_path);
        ck_assert_int_eq(startup.options.ignore_errors, defaults[_i].ignore_errors);
        ck_assert_int_eq(startup.options.recovery, defaults[_i].recovery);
        unlink(UNIT);
    }
}
END_TEST

START_TEST(applies_drop_ins_in_order_of_name)
{
    put("etc/" DROP_INS "/10.conf", "[Service]\nExecStart=\nExecStart=/absent/slurmctld -c\n");
    put("lib/" DROP_INS "/20.conf", "[Service]\nEnvironment=\"MORE=-i -R\" DIR=/x\nExecStart=\n"
                                    "ExecStart=-/bin/numactl -c 0 \\\n# why\n"
                                    "  /absent/slurmctld -f \"${DIR}/a b\" $MORE\n");
    put("lib/" DROP_INS "/30.conf", "[Service]\nEnvironment=MORE=-c\n");
    ck_assert_int_eq(symlink("/dev/null", "etc/" DROP_INS "/30.conf"), 0);
    AUTO_STARTUP struct startup startup;
    startup_discover(&startup, root);
    ck_assert_pstr_eq(startup.conf_path, "/x/a b");
    ck_assert(startup.options.ignore_errors);
    ck_assert_int_eq(startup.options.recovery, RECOVER_EVERYTHING);
}
END_TEST

static void assert_conf_ends_with(const char *end)
{
    AUTO_STARTUP struct startup startup;
    startup_discover(&startup, root);
    ck_assert_ptr_nonnull(startup.conf_path);
    ck_assert_pstr_eq(strstr(startup.conf_path, end), end);
}

START_TEST(finds_slurm_conf_in_order)
{
    put("bin/slurmctld", WRAPPER);
    AUTO_FREE char *path = xasprintf("%s/bin", root);
    setenv("PATH", path, 1);
    put("run/slurm/conf/slurm.conf", "");
    assert_conf_ends_with("/run/slurm/conf/slurm.conf");
    put("etc/slurm/slurm.conf", "");
    assert_conf_ends_with("/etc/slurm/slurm.conf");
    put("site/slurm.conf", "");
    assert_conf_ends_with("/site/slurm.conf");
    put("etc/sysconfig/slurmctld", "SLURM_CONF=/unit.conf\n");
    assert_conf_ends_with("/unit.conf");
    setenv("SLURM_CONF", "/caller.conf", 1);
    assert_conf_ends_with("/caller.conf");
    put("etc/default/slurmctld", "SLURMCTLD_OPTIONS=-f /option.conf\n");
    assert_conf_ends_with("/option.conf");
}
END_TEST

START_TEST(prefers_the_binary_of_the_sites_unit)
{
    put("opt/sbin/slurmctld", WRAPPER);
    put("opt/etc/slurm.conf", "");
    AUTO_FREE char *text =
        xasprintf("ExecStart=/bin/sh -c 'exec %s/opt/sbin/slurmctld -i'\n", root);
    put("etc/" DROP_INS "/site.conf", text);
    AUTO_STARTUP struct startup startup;
    startup_discover(&startup, root);
    ck_assert_pstr_eq(startup.version, "23.02.7");
    ck_assert(startup.options.ignore_errors);
    assert_conf_ends_with("/opt/etc/slurm.conf");
}
END_TEST

// The file is read in chunks of about 64 KiB.
START_TEST(finds_a_version_at_any_offset)
{
    static char image[70000] = "\177ELF\0"
                               "110.00.1\0"
                               "10.20.30.40";
    memcpy(image + 65525 + _i, "24.11.10", sizeof("24.11.10"));
    put_bytes("slurmctld", image, sizeof(image));
    AUTO_FREE char *version = binary_embedded_version("slurmctld", NULL);
    ck_assert_pstr_eq(version, "24.11.10");
}
END_TEST

START_TEST(runs_no_wrapper_that_others_can_change)
{
    const char *const parts[] = {"opt", "opt/sbin", "opt/sbin/slurmctld"};
    struct error error;
    put("opt/sbin/slurmctld", WRAPPER);
    ck_assert_int_eq(chmod(parts[_i], 0775), 0);
    ck_assert_ptr_null(binary_version("opt/sbin/slurmctld", &error));
    ck_assert_msg(strstr(error.text, "another user can change"), "%s", error.text);

    ck_assert_int_eq(chmod(parts[_i], 0755), 0);
    if (chown(parts[_i], geteuid() + 1, getegid()) == 0)
        ck_assert_ptr_null(binary_version("opt/sbin/slurmctld", &error));
    ck_assert_int_ne(access("ran", F_OK), 0);
}
END_TEST

START_TEST(follows_no_link_to_another_program)
{
    put("reboot", WRAPPER);
    ck_assert_int_eq(symlink("reboot", "slurmctld"), 0);
    ck_assert_ptr_null(binary_version("slurmctld", NULL));
    ck_assert_int_ne(access("ran", F_OK), 0);
}
END_TEST

void unit_add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, enter_root, NULL);
    tcase_add_loop_test(tests, takes_options_from_the_environment_file, 0, ARRAY_SIZE(defaults));
    tcase_add_test(tests, applies_drop_ins_in_order_of_name);
    tcase_add_test(tests, finds_slurm_conf_in_order);
    tcase_add_test(tests, prefers_the_binary_of_the_sites_unit);
    tcase_add_loop_test(tests, finds_a_version_at_any_offset, 0, 14);
    tcase_add_loop_test(tests, runs_no_wrapper_that_others_can_change, 0, 3);
    tcase_add_test(tests, follows_no_link_to_another_program);
}
