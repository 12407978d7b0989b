from .errors import RuleError as RuleError
from .errors import TrepsimError as TrepsimError
from .rules.rules import Rules as Rules
from .rules.rules import load as load
from .rules.rules import loads as loads
from .show.replay import replay as replay
from .show.workbench import explore as explore
from .site.building import build as build
from .site.building import clean as clean
from .site.lab import lab as lab
from .site.upgrade import upgrade as upgrade
from .study.blows import blow_by_blow as blow_by_blow
from .study.blows import lineup as lineup
from .study.blows import vital_stats as vital_stats
from .study.compare import compare as compare
from .study.odds import odds as odds
from .study.options import fresh as fresh
from .study.promises import check as check
from .study.simulate import Result as Result
from .study.simulate import fight_table as fight_table
from .study.simulate import simulate as simulate
from .study.store import read_results as read_results
from .study.sweep import sweep as sweep
from .study.tune import tune as tune
from .study.worth import worth as worth

__version__: str
