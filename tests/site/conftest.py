import pytest

from course_utils.site.building import build_site
from course_utils.site.serving import served
from tests.site.reader import Reader

LESSONS = ["0-one-sitting", "00", "02", "07", "08", "22"]


@pytest.fixture(scope="session")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("host") / "a-course"
    build_site(folder, LESSONS, "https://github.com/owner/course")
    return folder


@pytest.fixture
def reader(browser, site):
    with served(site) as host:
        reader = Reader(browser, host)
        yield reader
        reader.window.close()
    assert not reader.refused and not reader.errors
