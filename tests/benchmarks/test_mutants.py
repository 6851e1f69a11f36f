from benchmarks.mutants import catalogue, served_site
from benchmarks.mutants.site import changed_files
from benchmarks.mutations import CLAIMS
from tests.support.browser import SHOP


def test_every_change_still_fits_the_example_shop_and_alters_it():
    shop = catalogue.load("shop")
    for change in shop.changes:
        for goal in map(shop.goals.__getitem__, change.goals):
            unchanged = changed_files(shop, SHOP, "shop.js", catalogue.Change(), goal)
            assert changed_files(shop, SHOP, "shop.js", change, goal) != unchanged, change.name


def test_every_change_still_fits_the_claims_app_and_alters_it():
    for change in catalogue.load("claims").changes:
        changed = served_site.changed_files(CLAIMS, change)
        compile(changed["app.py"], change.name, "exec")
        recorded_on = served_site.changed_files(CLAIMS, catalogue.Change(**change.before))
        assert changed != recorded_on or change.name == "Unchanged" or change.before, change.name
