/** The cases of a property test: a quarter of them, and all in one of the runs of `.ci/run`. */
export function cases(all: number): number {
  return process.env.GPUPERF_TEST_ALL_CASES ? all : Math.ceil(all / 4);
}
