"""Molecular dynamics with OpenMM, of the small protein in water that it ships, with particle mesh Ewald."""

from pathlib import Path
from typing import Any, Iterator

import openmm  # type: ignore[import]
from openmm import app

from ..task import Task, repeat, report
from .data import relative_error

STEPS = 4


def tasks(uses_opencl: bool) -> Iterator[Task]:
    protein = app.PDBFile(str(Path(app.__file__).parent / "data/test.pdb"))
    system = app.ForceField("amber99sb.xml", "tip3p.xml").createSystem(protein.topology, nonbondedMethod=app.PME,
                                                                       constraints=app.HBonds)

    def simulation(platform: str, positions: Any) -> Any:
        integrator = openmm.VerletIntegrator(0.002)
        made = app.Simulation(protein.topology, system, integrator, openmm.Platform.getPlatformByName(platform))
        made.context.setPositions(positions)
        return made

    subject = simulation("OpenCL" if uses_opencl else "CPU", protein.positions)

    def work() -> Any:
        subject.integrator.step(STEPS)
        return subject.context.getState(getPositions=True)

    ms, state = repeat(work)
    found, wanted = (each.context.getState(getForces=True).getForces(asNumpy=True)
                     for each in (subject, simulation("Reference", state.getPositions())))
    yield Task(f"A step of {system.getNumParticles():,} atoms", ms / STEPS, relative_error(found, wanted), 1e-3)


if __name__ == "__main__":
    report(tasks)
