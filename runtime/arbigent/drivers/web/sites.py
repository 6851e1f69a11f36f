from functools import cache
from urllib.parse import urlsplit


def same_site(one: str, other: str) -> bool:
    """Whether two addresses share their registrable domain, as `app.shop.test` and `api.shop.test` do."""
    try:
        return _same_domain(urlsplit(one).hostname or "", urlsplit(other).hostname or "")
    except ValueError:
        return False


@cache
def _same_domain(one: str, other: str) -> bool:
    labels, other_labels = one.split("."), other.split(".")
    if one == other or labels[-1] == other_labels[-1] == "localhost":
        return bool(one)
    if labels[-2:] != other_labels[-2:] or labels[-1].isdigit():
        return False
    # Only now is the list needed, which tells `shop.co.uk` from `ads.co.uk`, and it is slow to load.
    from publicsuffixlist import PublicSuffixList

    suffixes = PublicSuffixList()
    return bool(suffixes.privatesuffix(one) and suffixes.privatesuffix(one) == suffixes.privatesuffix(other))
