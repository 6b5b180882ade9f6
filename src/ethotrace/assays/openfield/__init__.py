"""The open field: how far an animal goes in an arena of any shape, and where."""

from ethotrace.assays.motifs.assay import assay_of_motifs
from ethotrace.assays.motifs.settings import RoamingSettings
from ethotrace.assays.openfield.analysis import analyse, walks_of
from ethotrace.assays.roaming import check_arena

ASSAY = assay_of_motifs(RoamingSettings, check_arena, walks_of, analyse)
