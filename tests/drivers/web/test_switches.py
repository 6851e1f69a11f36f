import psutil


def test_our_list_of_disabled_features_repeats_all_of_playwrights(browser):
    async def process_id(host):
        return host._running.process_id

    command = " ".join(psutil.Process(browser._call(process_id)).cmdline()).split()
    *_, theirs, ours = (part.partition("=")[2].split(",") for part in command if part.startswith("--disable-features="))
    assert set(ours) > set(theirs)
