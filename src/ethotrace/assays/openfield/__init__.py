"""The open field: how far an animal goes in an arena of any shape, and where."""

from ethotrace.assays.motifs.assay import assay_of_motifs
from ethotrace.assays.motifs.settings import RoamingSettings
from ethotrace.assays.openfield.analysis import analyse, compared
from ethotrace.assays.roaming import check_arena, walked_paths

ASSAY = assay_of_motifs(RoamingSettings, check_arena, walked_paths, analyse, compared)
