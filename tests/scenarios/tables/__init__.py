"""Every file in this folder gives `SCENARIOS` by their names, and `COMMANDS` by their jobs."""

import importlib
import pkgutil

SCENARIOS, COMMANDS = {}, {}

for module in pkgutil.iter_modules(__path__):
    table = importlib.import_module(f"{__name__}.{module.name}")
    assert not SCENARIOS.keys() & table.SCENARIOS.keys(), f"{module.name} repeats a name"
    SCENARIOS.update(table.SCENARIOS)
    COMMANDS.update(getattr(table, "COMMANDS", {}))
