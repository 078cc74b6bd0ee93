#include "config/settings_table.h"

#include <math.h>

#include "base/memory.h"

#define FIELD(owner, field) offsetof(owner, field), sizeof(((owner *)0)->field)
#define SETTING(section, name, field) section, name, FIELD(rc_settings, field)
#define TASK(name, field) "task", name, FIELD(rc_task_settings, field)
#define FROM(least, most) .low = (least), .high = (most)
#define ABOVE(least, most) FROM(least, most), .above_low = true
#define OR(text, value) .word = (text), .word_value = (value)
#define BOOLEAN .choices = {"false", "true"}
#define CENSUS .effect = RC_AFFECTS_CENSUS
#define RUN .effect = RC_AFFECTS_RUN

/* Sums of a few step counts, and replicas times attempts, must fit an int. */
#define MOST_STEPS 1e8
#define MOST_REPLICAS 1e6
#define LARGE 1e12

/* A section's settings stand together, in the order in which a study is written. Fingerprints leave
 * defaults out, so a changed default would let old journals resume under other settings. */
const rc_setting rc_setting_table[] = {
    {SETTING("ensemble", "replicas", ensemble.replicas), RC_TYPE_INTEGER, "500",
     "Accepted attempts that make the ensemble", FROM(1, MOST_REPLICAS), RUN},
    {SETTING("ensemble", "seed", protocol.seed), RC_TYPE_SEED, "1",
     .help = "The source of every random number"},
    {SETTING("ensemble", "accept", ensemble.accept), RC_TYPE_CHOICE, "proficient",
     "Keep only the attempts that pass validation, or every one", .choices = {"proficient", "all"}},
    {SETTING("ensemble", "series", protocol.shared_series), RC_TYPE_CHOICE, "own",
     "Whether each replica trains on an orbit of its own, or all on the same",
     .choices = {"own", "shared"}},
    {SETTING("ensemble", "defaults", ensemble.defaults), RC_TYPE_CHOICE, "fixed",
     "Whether keys that are left out have the defaults listed here, or follow the signal; signal "
     "for typed equations and files",
     .choices = {"fixed", "signal"}, RUN},
    {SETTING("ensemble", "give_up_after", ensemble.give_up_after), RC_TYPE_INTEGER, "50",
     "Stop if none of this many first attempts is accepted", FROM(1, 1e9), RUN},
    {SETTING("ensemble", "attempts_per_replica", ensemble.attempts_per_replica), RC_TYPE_INTEGER,
     "20", "Stop after this many attempts for each replica wanted", FROM(1, 1000), RUN},

    {SETTING("reservoir", "nodes", reservoir.nodes), RC_TYPE_INTEGER, "2000", "Number of nodes, N",
     FROM(2, RC_MAX_NODES)},
    {SETTING("reservoir", "density", reservoir.density), RC_TYPE_REAL, "0.4",
     "Probability that a pair of nodes is linked", ABOVE(0, 1), .search = "0.01:0.5"},
    {SETTING("reservoir", "input_scale", reservoir.input_scale), RC_TYPE_REAL, "1",
     "Input and label weights are uniform within plus or minus this", FROM(0, 1000),
     .search = "0.01:1"},
    {SETTING("reservoir", "leak", reservoir.leak), RC_TYPE_REAL, "0.85",
     "Share of a node's state that each step renews", ABOVE(0, 1), .search = "0.01:1"},
    {SETTING("reservoir", "spectral_radius", reservoir.spectral_radius), RC_TYPE_REAL, "1",
     "Largest modulus of the matrix's eigenvalues", FROM(0, 1000), .search = "0.01:3"},
    {SETTING("reservoir", "symmetric", reservoir.symmetric), RC_TYPE_BOOLEAN, "true",
     "A symmetric matrix, or a directed one", BOOLEAN},
    {SETTING("reservoir", "weights", reservoir.weights), RC_TYPE_CHOICE, "int8",
     "Draw weights from 254 levels, which is faster, or from a continuum",
     .choices = {"int8", "float64"}},
    {SETTING("reservoir", "bias", reservoir.bias), RC_TYPE_REAL, "0",
     "A constant input, added to every task's label", FROM(-1000, 1000)},

    {SETTING("training", "steps", protocol.training_steps), RC_TYPE_INTEGER, "auto",
     "Inputs for each task; auto is a share of a file's rows, and with fixed defaults else 4000",
     FROM(1, MOST_STEPS), OR("auto", 0)},
    {SETTING("training", "washout", protocol.washout), RC_TYPE_INTEGER, "100",
     "First states that the regression and the deviation leave out", FROM(0, MOST_STEPS)},
    {SETTING("training", "ridge", training.ridge), RC_TYPE_REAL, "1e-07",
     "Added to the Gram matrix's diagonal; not scaled by the steps", FROM(0, LARGE),
     .search = "1e-8:1e-2 log", .wide_search = "1e-8:1e3 log"},
    {SETTING("training", "noise", training.noise), RC_TYPE_REAL, "0",
     "Standard deviation of Gaussian noise on the scaled training inputs; 0.01 for files",
     FROM(0, 1000), .search = "1e-6:1e-2 log"},

    {SETTING("validation", "steps", protocol.validation_steps), RC_TYPE_INTEGER, "6000",
     "Closed-loop steps after the washout; 150 for files", FROM(1, MOST_STEPS)},
    {SETTING("validation", "warm_start", protocol.warm_start), RC_TYPE_INTEGER, "15",
     "True points that recall one of several tasks", FROM(0, MOST_STEPS)},
    {SETTING("validation", "one_step", protocol.one_step), RC_TYPE_INTEGER, "0",
     "Held-out steps for the one-step error; 0 is none, or a file's closed-loop steps",
     FROM(0, MOST_STEPS)},
    {SETTING("validation", "error_threshold", protocol.error_threshold), RC_TYPE_REAL, "0.4",
     "The error that ends the valid time, in units of the signal's spread", ABOVE(0, 1000)},
    {SETTING("validation", "min_valid_time", protocol.min_valid_time), RC_TYPE_REAL, "auto",
     "Least valid time of a proficient replica; auto is 2 Lyapunov times for equations",
     FROM(0, LARGE), OR("auto", NAN)},
    {SETTING("validation", "deviation_tolerance", protocol.deviation_tolerance), RC_TYPE_REAL,
     "auto", "How far a proficient replica's D may be from D0; auto is 0.1 for equations",
     FROM(0, LARGE), OR("auto", NAN)},

    {TASK("system", signal.system), RC_TYPE_TEXT, .help = "A built-in system, such as lorenz"},
    {TASK("variables", variables), RC_TYPE_VARIABLES,
     .help = "The variables of your own equations, such as x, y, z"},
    {TASK("dNAME/dt", signal.equation_count), RC_TYPE_EQUATION,
     .help = "The right-hand side for the variable NAME"},
    {TASK("next.NAME", signal.equation_count), RC_TYPE_EQUATION,
     .help = "In its place, for a map: the variable's next value"},
    {TASK("param.NAME", signal.parameter_count), RC_TYPE_PARAMETER, NULL,
     "A parameter of the system or the equations", FROM(-INFINITY, INFINITY)},
    {TASK("start", signal.start), RC_TYPE_TEXT,
     .help = "The point near which orbits start, such as 0.3, 0, 0"},
    {TASK("transient", signal.transient), RC_TYPE_REAL, "300",
     "Time that an orbit runs before it is used", FROM(0, LARGE)},
    {TASK("integration", signal.integration), RC_TYPE_CHOICE, "classic",
     "The published way, or a tested step and the start's own orbit; checked for typed equations",
     .choices = {"classic", "checked"}},
    {TASK("substeps", signal.substeps), RC_TYPE_INTEGER, "1",
     "Runge-Kutta steps for each sample; auto if the integration is checked", FROM(1, 1e5),
     OR("auto", 0)},
    {TASK("file", signal.file), RC_TYPE_PATH,
     .help = "A measured series: a text table, a .npy file, or FILE:/dataset in HDF5"},
    {TASK("columns", signal.columns), RC_TYPE_TEXT,
     .help = "The columns or variables to use, by name or by number from 1; all if left out"},
    {TASK("rows", signal.first_row), RC_TYPE_ROWS, "all",
     .help = "The file's rows of data, counted from 1; either end may be left out"},
    {TASK("missing", missing), RC_TYPE_TEXT,
     .help = "The file's code for a missing value, or none to take every number as it stands", RUN},
    {TASK("dt", signal.dt), RC_TYPE_REAL, "auto",
     "Time between samples; auto is 1 for a map or a file, and with fixed defaults else 0.05",
     ABOVE(0, LARGE), OR("auto", NAN)},
    {TASK("lyapunov", signal.lyapunov), RC_TYPE_REAL, "auto",
     "Largest Lyapunov exponent; auto measures it, but leaves a file's valid times in steps",
     ABOVE(0, LARGE), OR("auto", NAN)},
    {TASK("scaling", signal.scaling), RC_TYPE_CHOICE, "peak",
     "Divide each component by its largest magnitude, or give it mean 0 and variance 1",
     .choices = {"peak", "standard"}},
    {TASK("shift", signal.shift), RC_TYPE_REAL, "0", "Added to the scaled signal",
     FROM(-1000, 1000)},
    {TASK("label", label), RC_TYPE_REAL, "0", "The constant input that tells the tasks apart",
     FROM(-1000, 1000)},
    {TASK("window", window), RC_TYPE_INTEGER, "150",
     "Closed-loop steps over which nodes are correlated", FROM(2, MOST_STEPS), CENSUS},
    {TASK("window_start", window_start), RC_TYPE_INTEGER, "1000",
     "Closed-loop steps before the window; for files, the washout", FROM(0, MOST_STEPS), CENSUS},
    {TASK("threshold", clusters.threshold), RC_TYPE_REAL, "0.98",
     "The correlation above which two nodes are synchronous", FROM(-1, 1), CENSUS},
    {TASK("rule", clusters.rule), RC_TYPE_CHOICE, "leader",
     "Each free node takes all free nodes synchronous with it, or connected components",
     .choices = {"leader", "components"}, CENSUS},
    {TASK("correlation", clusters.absolute), RC_TYPE_CHOICE, "signed",
     "With absolute, nodes in opposite phase are synchronous too",
     .choices = {"signed", "absolute"}, CENSUS},
    {TASK("fit_range", fit_range), RC_TYPE_FIT_RANGE, "auto",
     "Cluster sizes over which the power law is fitted", RUN},

    {SETTING("switch", "from", label_switch.from), RC_TYPE_TEXT,
     .help = "The task that runs before the label is switched"},
    {SETTING("switch", "to", label_switch.to), RC_TYPE_TEXT,
     .help = "The task whose label takes over in mid-run"},

    {SETTING("diagnostics", "control", diagnostics.control), RC_TYPE_BOOLEAN, "true",
     "Also count clusters without training, without links, and on a surrogate signal", BOOLEAN,
     CENSUS},
    {SETTING("diagnostics", "exponents", diagnostics.exponents), RC_TYPE_BOOLEAN, "false",
     "Measure the closed loop's Lyapunov exponent and the conditional exponent", BOOLEAN},
    {SETTING("diagnostics", "spectra", diagnostics.spectra), RC_TYPE_BOOLEAN, "false",
     "Keep the correlation matrix's eigenvalues and the mean activity's power spectrum", BOOLEAN,
     CENSUS},

    {SETTING("fit", "resamples", fit.resamples), RC_TYPE_INTEGER, "1000",
     "Resamples for intervals and p-values; 0 gives neither", FROM(0, 1e6), RUN},

    {SETTING("output", "networks", output.networks), RC_TYPE_INTEGER, "auto",
     "Networks that the result keeps; auto is as many as fit in 2 GB. In a sweep the default is 1 "
     "for each point",
     FROM(0, MOST_REPLICAS), OR("all", RC_ALL_NETWORKS), .automatic = true, RUN},
    {SETTING("output", "example", output.example), RC_TYPE_BOOLEAN, "true",
     "Keep one replica's forecast and states, for pictures", BOOLEAN, RUN},

    {SETTING("parallel", "ranks_per_replica", parallel.ranks_per_replica), RC_TYPE_INTEGER, "1",
     "Ranks that share the work and memory of one replica", FROM(1, 4096)},
    {SETTING("parallel", "wall_time", parallel.wall_time), RC_TYPE_DURATION, "none",
     "Stop in time to be resumed", ABOVE(0, 1e9), OR("none", 0), RUN},

    /* Last, so that a study's search ranges can follow. */
    {SETTING("search", "trials", search.trials), RC_TYPE_INTEGER, "200", "Settings to try",
     FROM(1, 1e6), RUN},
    {SETTING("search", "seeds", search.seeds), RC_TYPE_INTEGER, "3", "Attempts for each trial",
     FROM(1, 1000), RUN},
    {SETTING("search", "population", search.population), RC_TYPE_INTEGER, "20",
     "Trials in a generation", FROM(4, 10000), RUN},
    {SETTING("search", "objective", search.objective), RC_TYPE_CHOICE, "deviation",
     "What the search improves", .choices = {"deviation", "valid_time", "one_step"}, RUN},
    {SETTING("search", "method", search.method), RC_TYPE_CHOICE, "evolution",
     "Learn from finished generations, or draw every trial at random",
     .choices = {"evolution", "random"}, RUN},
};

const int rc_setting_count = RC_COUNT(rc_setting_table);
