"""Telling a project's tests from its other code, by the usual names."""

from superclawd_ls.code import globs

TEST_GLOBS = ("**/{test,tests,spec,__tests__}/**", "test_*", "*{_test,.test,.spec}.*")


def is_test(path: str) -> bool:
    return any(globs.matches(glob, path.lower()) for glob in TEST_GLOBS)
