"""How often equations that are typed with no other settings give an ensemble."""

import re
import subprocess
import time
from pathlib import Path

from rcbench.measure import BIN, overrides, row, table

# The right-hand sides of x, y, z and w, and after the bar the start.
DEVELOPED_ON = {
    "Lorenz": "10*(y-x); x*(28-z)-y; x*y-8/3*z | 1, 1, 1",
    "Lorenz, 1e4 times faster": "1e5*(y-x); 1e4*(x*(28-z)-y); 1e4*(x*y-8/3*z) | 1, 1, 1",
    "Roessler": "-y-z; x+0.2*y; 0.2+z*(x-5.7) | 1, 1, 0",
    "Roessler, 1e4 times slower": "(-y-z)/1e4; (x+0.2*y)/1e4; (0.2+z*(x-5.7))/1e4 | 1, 1, 0",
    "Chen": "35*(y-x); -7*x-x*z+28*y; x*y-3*z | -10, 0, 37",
    "Lorenz, far from 0 and 1": "10*(1e6*y-x+1000); ((x-1000)*(28-z)-1e6*y)/1e6;"
    " (x-1000)*1e6*y-8/3*z | 1001, 1e-6, 1",
    "Thomas": "sin(y)-0.18*x; sin(z)-0.18*y; sin(x)-0.18*z | 0.1, 0, 0",
    "Hindmarsh-Rose": "y-x^3+3*x^2-z+3.25; 1-5*x^2-y; 0.006*(4*(x+1.6)-z) | -1, -5, 3",
    "Sprott B": "y*z; x-y; 1-x*y | 0.05, 0.05, 0.05",
    "Sprott D": "-y; x+z; x*z+3*y^2 | 0.05, 0.05, 0.05",
    "Sprott's jerk": "y; z; -2.017*z+y^2-x | -0.9, 0, 0.5",
    "Rikitake": "-2*x+z*y; -2*y+(z-5)*x; 1-x*y | 1, 0, 0.5",
    "Lorenz-84": "-y^2-z^2-0.25*x+2; x*y-4*x*z-y+1; 4*x*y+x*z-z | 1, 1, 1",
    "Aizawa": "(z-0.7)*x-3.5*y; 3.5*x+(z-0.7)*y;"
    " 0.6+0.95*z-z^3/3-(x^2+y^2)*(1+0.25*z)+0.1*z*x^3 | 0.1, 0, 0",
    "Dadras": "y-3*x+2.7*y*z; 1.7*y-x*z+z; 2*x*y-9*z | 1.1, 2.1, -2",
    "Rabinovich-Fabrikant": "y*(z-1+x^2)+0.87*x; x*(3*z+1-x^2)+0.87*y; -2*z*(1.1+x*y) | -1, 0, 0.5",
    "Hastings-Powell": "x*(1-x)-5*x*y/(1+3*x); 5*x*y/(1+3*x)-0.1*y*z/(1+2*y)-0.4*y;"
    " 0.1*y*z/(1+2*y)-0.01*z | 0.8, 0.2, 8",
    "Roessler's hyperchaos": "-y-z; x+0.25*y+w; 3+x*z; -0.5*z+0.05*w | -10, -6, 0, 10",
    "Chen's hyperchaos": "35*(y-x)+w; 7*x-x*z+12*y; x*y-3*z; y*z+0.5*w | 1, 1, 1, 1",
    "Moore-Spiegel": "y; z; -z-(6-20+20*x^2)*y-6*x | 0.1, 0, 0",
    "Nose-Hoover": "y; -x+y*z; 1-y^2 | 0, 5, 0",
    "Ueda": "y; -x^3-0.05*y+7.5*sin(t) | 2.5, 0",
    "Mackey-Glass": "0.2*x(t-17)/(1+x(t-17)^10)-0.1*x | 1.2",
    "Ikeda's delay": "-x+5*sin(x(t-2)) | 0.5",
}
# These had no part in choosing the pilot's rules. One that is used to change them moves above.
UNSEEN = {
    "Shimizu-Morioka": "y; x-0.75*y-x*z; -0.45*z+x^2 | 0.1, 0.1, 0.1",
    "Rucklidge": "-2*x+6.7*y-y*z; x; -z+y^2 | 1, 0, 4.5",
    "Burke-Shaw, 1e4 times slower": "-1e-3*(x+y); 1e-4*(-y-10*x*z); 1e-4*(10*x*y+13) | 0.6, 0, 0",
    "Sprott F": "y+z; -x+0.5*y; x^2-z | 0.05, 0.05, 0.05",
    "Sprott N": "-2*y; x+z^2; 1+y-2*z | 0.05, 0.05, 0.05",
    "Sprott S": "-x-4*y; x+z^2; 1+x | 0.05, 0.05, 0.05",
    "Arneodo, 1e4 times faster": "1e4*y; 1e4*z; 1e4*(5.5*x-3.5*y-z-x^3) | 0.1, 0.1, 0.1",
    "Genesio-Tesi": "y; z; -6*x-2.92*y-1.2*z+x^2 | 0.2, -0.3, 0.1",
    "Chen-Lee": "5*x-y*z; -10*y+x*z; -3.8*z+x*y/3 | 0.2, 0.2, 0.2",
    "Newton-Leipnik": "-0.4*x+y+10*y*z; -x-0.4*y+5*x*z; 0.175*z-5*x*y | 0.349, 0, -0.16",
    "Blasius's food chain": "x-0.2*x*y/(1+0.05*x); -y+0.2*x*y/(1+0.05*x)-y*z;"
    " -10*(z-0.006)+y*z | 10, 5, 0.1",
    "Vano's four species": "x*(1-x-1.09*y-1.52*z); 0.72*y*(1-y-0.44*z-1.36*w);"
    " 1.53*z*(1-2.33*x-z-0.47*w); 1.27*w*(1-1.21*x-0.51*y-0.35*z-w) | 0.3, 0.46, 0.13, 0.36",
    "Lorenz's hyperchaos": "10*(y-x)+w; 28*x-y-x*z; x*y-8/3*z; -y*z-w | 1, 1, 1, 1",
    "Halvorsen": "-1.4*x-4*y-4*z-y^2; -1.4*y-4*z-4*x-z^2; -1.4*z-4*x-4*y-x^2 | -5, 0, 0",
    "Forced Brusselator": "0.4+x^2*y-2.2*x+0.05*cos(0.8*t); 1.2*x-x^2*y | 0.3, 2",
    "Mackey-Glass, delay 30": "0.2*x(t-30)/(1+x(t-30)^10)-0.1*x | 0.9",
}
SETTINGS = {"reservoir.nodes": 400, "ensemble.replicas": 5, "ensemble.attempts_per_replica": 2}


def task_of(flow: str) -> str:
    sides, start = flow.split("|")
    equations = dict(zip("xyzw", sides.split(";"), strict=False))
    lines = [f"d{name}/dt = {side.strip()}" for name, side in equations.items()]
    return "\n".join([f"variables = {', '.join(equations)}", *lines, f"start = {start.strip()}"])


def try_flow(name: str, flow: str) -> bool:
    Path("flow.ini").write_text(f"[task.flow]\n{task_of(flow)}\n")
    words = [str(BIN / "rc_ensemble"), "flow.ini", "--force", *overrides(SETTINGS)]
    start = time.perf_counter()
    done = subprocess.run(words, capture_output=True, text=True, check=False)
    seconds = time.perf_counter() - start
    patterns = [r"(\d+) of \d+ replicas", r"from (\d+) attempts", r"dt = (\S+)"]
    patterns += [r"Lyapunov exponent +([\d.]\S*)", r"valid time +(\S+) Lyapunov"]
    found = [re.search(pattern, done.stderr + done.stdout) for pattern in patterns]
    row([name, *(match[1] if match else "-" for match in found), seconds])
    return done.returncode == 0


def flows() -> None:
    """How many typed flows give 5 replicas of 400 nodes in 10 attempts, with no other settings"""
    for title, group in (("Unseen flows", UNSEEN), ("Flows developed on", DEVELOPED_ON)):
        table(title, "Flow", "Replicas", "Attempts", "dt", "Exponent", "Valid time", "Seconds")
        complete = sum(try_flow(name, flow) for name, flow in group.items())
        print(f"\n{complete} of {len(group)} gave an ensemble.")
